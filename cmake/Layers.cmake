function(use_project_settings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # gcc 12 sees overlapping copies in `"literal" + std::string` (gcc bug 105651).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CUDA_DOCTOR_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NOT CUDA_DOCTOR_INCREMENTAL)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
  elseif(target STREQUAL cuda_doctor_util)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <filesystem> <fstream> <functional> <map> <mutex> <optional> <set> <thread>
      <unordered_map> <unordered_set> <variant> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>
      <re2/re2.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM cuda_doctor_util)
  endif()
endfunction()

# One library per folder of src/. Each exposes only its own folder, through a link, so an include
# of a layer that is not listed in LAYERS (directly or not) fails to build.
function(add_layer name)
  cmake_parse_arguments(ARG "" "" "LAYERS;USES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    file(CONFIGURE OUTPUT ${view}/empty.cpp CONTENT "")
    set(sources ${view}/empty.cpp)
  endif()
  add_library(cuda_doctor_${name} STATIC ${sources})
  target_include_directories(cuda_doctor_${name} PUBLIC ${view})
  list(TRANSFORM ARG_LAYERS PREPEND cuda_doctor_)
  target_link_libraries(cuda_doctor_${name} PUBLIC ${ARG_LAYERS} ${ARG_USES})
  use_project_settings(cuda_doctor_${name})
  set_property(GLOBAL APPEND PROPERTY CUDA_DOCTOR_LAYERS cuda_doctor_${name})
endfunction()

# Defines `std::span<const EmbeddedFile> FUNCTION()` (util/embedded.h) over the files of a folder.
function(embed_folder layer function folder)
  cmake_parse_arguments(ARG "" "EXCLUDE" "" ${ARGN})
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
  if(ARG_EXCLUDE)
    list(FILTER names EXCLUDE REGEX "${ARG_EXCLUDE}")
  endif()
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  set(paths ${names})
  list(TRANSFORM paths PREPEND ${root}/)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DNAMES=${names}" -DFUNCTION=${function}
            -DOUTPUT=${output} -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    COMMENT "Embedding ${folder}" VERBATIM)
  target_sources(cuda_doctor_${layer} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES
                              SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()
