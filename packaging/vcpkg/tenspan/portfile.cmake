# An overlay port, which builds the checkout that it is in.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)

# The C library is optimised in every configuration, and one build of it serves programs of any.
set(VCPKG_BUILD_TYPE release)
if("c" IN_LIST FEATURES)
  set(VCPKG_LIBRARY_LINKAGE dynamic)
  set(VCPKG_POLICY_DLLS_IN_STATIC_LIBRARY enabled)
  set(VCPKG_POLICY_MISMATCHED_NUMBER_OF_BINARIES enabled)
endif()

vcpkg_check_features(OUT_FEATURE_OPTIONS options FEATURES c TENSPAN_BUILD_C)
vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS ${options} -DTENSPAN_BUILD_TESTS=OFF -DTENSPAN_BUILD_EXAMPLES=OFF
  -DTENSPAN_OBTAIN_OPTIONAL_DEPENDENCIES=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH share/cmake/tenspan)
vcpkg_fixup_pkgconfig()

file(INSTALL "${CURRENT_PORT_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
# vcpkg requires this file.
file(WRITE "${CURRENT_PACKAGES_DIR}/share/${PORT}/copyright" "Tenspan's sources come with no licence file.\n")
