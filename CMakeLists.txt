cmake_minimum_required(VERSION 3.22)
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

project(cuda-doctor VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Tells why CUDA code will not build, load or run right")

option(CUDA_DOCTOR_TESTS "Build the tests" ON)
# A newer compiler's new warning must not stop a user's build.
string(REGEX MATCH "^(GNU 12|Clang 14)\\." tested_compiler
       "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
string(COMPARE NOTEQUAL "${tested_compiler}" "" tested_compiler)
option(CUDA_DOCTOR_WERROR "Treat warnings as errors" ${tested_compiler})
option(CUDA_DOCTOR_INCREMENTAL "Compile file by file with precompiled headers, for development" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_layer(util USES cuda_doctor_libraries)
add_layer(model LAYERS util)
add_layer(exec LAYERS util)
add_layer(toolchain LAYERS model exec)
add_layer(binary LAYERS model)
add_layer(layout LAYERS model)
add_layer(catalog LAYERS model)
add_layer(rules LAYERS catalog layout)
add_layer(collect LAYERS toolchain binary rules)
add_layer(report LAYERS catalog)
add_layer(cli LAYERS collect report USES CLI11::CLI11)

set_property(SOURCE src/util/version.cpp PROPERTY
             COMPILE_DEFINITIONS CUDA_DOCTOR_VERSION="${PROJECT_VERSION}")
embed_folder(catalog catalog_files src/catalog EXCLUDE "\\.(cpp|h)$")
embed_folder(collect probe_files probes)

add_executable(cuda-doctor src/main.cpp)
target_link_libraries(cuda-doctor PRIVATE cuda_doctor_cli)
# The cache is keyed on the build id, so a rebuilt tool never reads an older one's results.
target_link_options(cuda-doctor PRIVATE LINKER:--build-id=sha1)
use_project_settings(cuda-doctor)

include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(CUDA_DOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
