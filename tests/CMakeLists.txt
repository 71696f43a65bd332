find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Unit tests: one program, with a doctest suite and a CTest entry for each folder of src/.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit-tests support/main.cpp ${sources})
target_include_directories(unit-tests PRIVATE .)
get_property(layers GLOBAL PROPERTY CUDA_DOCTOR_LAYERS)
target_link_libraries(unit-tests PRIVATE ${layers} cuda_doctor_libraries doctest::doctest rapidcheck)
# Tests are compiled far more often than they are slow.
target_compile_options(unit-tests PRIVATE -O0)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
use_project_settings(unit-tests)
set(folders ${sources})
list(TRANSFORM folders REPLACE "^.*/tests/([^/]+)/.*$" "\\1")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_test(NAME unit.${folder} COMMAND unit-tests --source-file=*/tests/${folder}/*
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

if(CUDA_DOCTOR_SANITIZE)
  add_subdirectory(fuzz)
endif()

# End-to-end tests run the program as a user does.
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "e2e." test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT CUDA_DOCTOR=$<TARGET_FILE:cuda-doctor>)
endforeach()
# The longest starts first.
set_tests_properties(e2e.packages PROPERTIES COST 1000)
