function(use_project_settings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # gcc 12 sees overlapping copies in `"literal" + std::string` (gcc bug 105651).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CUDA_DOCTOR_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
  if(NOT CUDA_DOCTOR_QUICK)
    return()
  endif()
  target_compile_options(${target} PRIVATE -O0)
  if(target STREQUAL cuda_doctor_util)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <filesystem> <fstream> <functional> <map> <mutex> <optional> <set> <thread>
      <unordered_map> <unordered_set> <variant> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>
      <re2/re2.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM cuda_doctor_util)
  endif()
endfunction()

# One library per folder of src/. Each shows its own folder through a link, and passes on none that
# it uses, so an include of a folder that is not in LAYERS fails to build.
function(add_layer name)
  cmake_parse_arguments(ARG "" "" "LAYERS;USES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(cuda_doctor_${name} STATIC ${sources})
  target_include_directories(cuda_doctor_${name} PUBLIC ${view})
  foreach(layer IN LISTS ARG_LAYERS)
    if(NOT TARGET cuda_doctor_${layer})
      message(FATAL_ERROR "${name} cannot use ${layer}, which is not below it")
    endif()
    target_link_libraries(cuda_doctor_${name} PRIVATE cuda_doctor_${layer})
  endforeach()
  target_link_libraries(cuda_doctor_${name} PRIVATE cuda_doctor_libraries ${ARG_USES})
  use_project_settings(cuda_doctor_${name})
  set_property(GLOBAL APPEND PROPERTY CUDA_DOCTOR_LAYERS cuda_doctor_${name})
endfunction()

# Writes generated/rule_ids.inc, with `kLayoutMismatch` for a page `layout-mismatch.md`.
function(generate_rule_ids layer folder)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.md)
  set(lines "")
  foreach(page IN LISTS pages)
    cmake_path(GET page STEM id)
    string(REPLACE "-" ";" words ${id})
    set(name k)
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 first)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${first} first)
      string(APPEND name ${first}${rest})
    endforeach()
    string(APPEND lines "static constexpr RuleId ${name}{\"${id}\"};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/layers/${layer}/generated/rule_ids.inc
       CONTENT "${lines}")
endfunction()

# Defines `std::span<const EmbeddedFile> FUNCTION()` (util/embedded.h) over the files of a folder.
function(embed_folder layer function folder)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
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
