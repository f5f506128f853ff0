# Stands in for one of vcpkg's ports. The folder files/ beside it has what it installs.
set(VCPKG_POLICY_EMPTY_PACKAGE enabled)
file(COPY "${CURRENT_PORT_DIR}/files/" DESTINATION "${CURRENT_PACKAGES_DIR}")
