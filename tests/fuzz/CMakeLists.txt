# Only the parsers report their coverage to libFuzzer: elsewhere it would just slow the unit tests.
# Unlike -fsanitize=fuzzer-no-link, these options can share the precompiled header.
foreach(layer binary ptx)
  target_compile_options(cuda_doctor_${layer} PRIVATE
                         -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endforeach()

add_custom_target(sanitized-tests)
add_dependencies(sanitized-tests unit-tests)

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  string(REPLACE _fuzzer.cpp "" name ${source})
  add_executable(${name}_fuzzer ${source})
  target_link_libraries(${name}_fuzzer PRIVATE ${layers} cuda_doctor_libraries)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  use_project_settings(${name}_fuzzer)
  add_dependencies(sanitized-tests ${name}_fuzzer)
  add_test(NAME fuzz.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:${name}_fuzzer>
                                     -seed=1 -runs=5000)
endforeach()
