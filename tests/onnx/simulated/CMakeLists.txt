add_shim_tests(onnx "TENSPAN_C_LIBRARY=$<TARGET_FILE:tenspan_simulated_c>")
