include_guard(GLOBAL)
cmake_policy(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/CudaDoctorGraph.cmake)

# cuda_doctor_check(<target> [PROBES] [ALLOW_INCOMPLETE] [FAIL_ON <severity>] [ARGS <option>...])
#
# Runs `cuda-doctor check` on the sources of the target, and of the targets that it links, before
# its own compile. A failing finding stops the build, and so does what could not be checked, unless
# ALLOW_INCOMPLETE is given. PROBES also runs the toolchain's probes. STRICT names the default.
function(cuda_doctor_check target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "cuda_doctor_check: there is no target \"${target}\"")
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 ARG "PROBES;STRICT;ALLOW_INCOMPLETE" "FAIL_ON" "ARGS")
  _cuda_doctor_options(cuda_doctor_check options)
  _cuda_doctor_real_name(${target} target)
  set_target_properties(${target} PROPERTIES
                        CUDA_DOCTOR_OPTIONS "${options}" CUDA_DOCTOR_PROBES ${ARG_PROBES}
                        CUDA_DOCTOR_ALLOW_INCOMPLETE ${ARG_ALLOW_INCOMPLETE})
  # Deferred, so that what is added to the target after this call counts too.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuda_doctor_add_step [[${target}]])")
endfunction()

# cuda_doctor_check_project([PROBES] [ALLOW_INCOMPLETE] [FAIL_ON <severity>] [ARGS <option>...])
#
# The same in one run for every target that the current project builds by default, wherever it is
# defined. It comes after them, when all that they generate is there.
function(cuda_doctor_check_project)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "PROBES;STRICT;ALLOW_INCOMPLETE" "FAIL_ON" "ARGS")
  _cuda_doctor_options(cuda_doctor_check_project options)
  set(name ${PROJECT_NAME}-project)
  if(TARGET ${name}-cuda-doctor)
    return()
  endif()
  _cuda_doctor_add_target(${name} "cuda_doctor_check_project()" "${options}" ${ARG_PROBES}
                          ${ARG_ALLOW_INCOMPLETE} "${PROJECT_SOURCE_DIR}" "" ALL)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                            CALL _cuda_doctor_cover [[${name}]] [==[${PROJECT_SOURCE_DIR}]==])")
endfunction()

# The options of `check`, from the ARG_ variables of `caller`.
function(_cuda_doctor_options caller result)
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  elseif(ARG_STRICT AND ARG_ALLOW_INCOMPLETE)
    message(FATAL_ERROR "${caller}: give STRICT or ALLOW_INCOMPLETE, not both")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "${caller} needs a Ninja or Makefile generator")
  endif()
  set(options ${ARG_ARGS})
  if(DEFINED ARG_FAIL_ON)
    list(PREPEND options --fail-on ${ARG_FAIL_ON})
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

function(_cuda_doctor_folder name result)
  set(${result} "${CMAKE_BINARY_DIR}/CMakeFiles/cuda-doctor/${name}/for$<CONFIG>" PARENT_SCOPE)
endfunction()

# Tells CudaDoctorRun.cmake, for each configuration, where the step `step` starts, who links what and
# which objects each has.
function(_cuda_doctor_describe_links step roots)
  _cuda_doctor_linkable("${roots}" names)
  set(script "set(pending [[${roots}]])\n")
  foreach(name IN LISTS names)
    _cuda_doctor_real_name(${name} real)
    if(NOT real STREQUAL name)
      string(APPEND script "set([[links_of_${name}]] [[${real}]])\n")
      continue()
    endif()
    _cuda_doctor_link_expression(${name} links)
    set_property(TARGET ${name} PROPERTY CUDA_DOCTOR_LINKS "${links}")
    set(links "$<TARGET_GENEX_EVAL:${name},$<TARGET_PROPERTY:${name},CUDA_DOCTOR_LINKS>>")
    string(APPEND script "set([[links_of_${name}]] [==[${links}]==])\n")
    _cuda_doctor_compiles(${name} compiles)
    if(compiles)
      set_property(TARGET ${name} PROPERTY EXPORT_COMPILE_COMMANDS ON)
      string(APPEND script "set([[objects_of_${name}]] [==[$<TARGET_OBJECTS:${name}>]==])\n")
    endif()
  endforeach()
  _cuda_doctor_folder(${step} folder)
  file(GENERATE OUTPUT "${folder}/links.cmake" CONTENT "${script}" TARGET ${step}-cuda-doctor)
endfunction()

function(_cuda_doctor_connect target)
  _cuda_doctor_describe_links(${target} ${target})
  _cuda_doctor_linkable(${target} names)
  foreach(name IN LISTS names)
    _cuda_doctor_real_name(${name} real)
    _cuda_doctor_prerequisites(${target} ${real} prerequisites)
    if(prerequisites)
      add_dependencies(${target}-cuda-doctor ${prerequisites})
    endif()
  endforeach()
endfunction()

# Makes the step `name` wait for, and check, what a plain build of `folder` compiles.
function(_cuda_doctor_cover name folder)
  set(roots "")
  set(folders "${folder}")
  while(NOT folders STREQUAL "")
    list(POP_FRONT folders folder)
    get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      _cuda_doctor_compiles(${target} compiles)
      get_property(excluded TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
      if(compiles AND NOT excluded)
        list(APPEND roots ${target})
        add_dependencies(${name}-cuda-doctor ${target})
      endif()
    endforeach()
    get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
    foreach(child IN LISTS children)
      get_property(excluded DIRECTORY "${child}" PROPERTY EXCLUDE_FROM_ALL)
      if(NOT excluded)
        list(APPEND folders "${child}")
      endif()
    endforeach()
  endwhile()
  _cuda_doctor_describe_links(${name} "${roots}")
endfunction()

# It runs in every build: only the tool's cache knows each header that the answer depends on.
function(_cuda_doctor_add_target name call options probes allow_incomplete source_folder generated)
  _cuda_doctor_folder(${name} folder)
  add_custom_target(${name}-cuda-doctor ${ARGN}
    COMMAND ${CMAKE_COMMAND} -DDOCTOR=$<TARGET_FILE:CudaDoctor::cuda-doctor> -DNAME=${name}
            -DCALL=${call} -DBUILD=${CMAKE_BINARY_DIR} -DFOLDER=${folder} "-DOPTIONS=${options}"
            -DPROBES=${probes} -DALLOW_INCOMPLETE=${allow_incomplete}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CudaDoctorRun.cmake
    DEPENDS ${generated}
    WORKING_DIRECTORY ${source_folder}
    COMMENT "Checking ${name} with cuda-doctor" VERBATIM)
  add_dependencies(${name}-cuda-doctor CudaDoctor::cuda-doctor)
endfunction()

function(_cuda_doctor_add_step target)
  if(TARGET ${target}-cuda-doctor)
    return()
  endif()
  get_property(options TARGET ${target} PROPERTY CUDA_DOCTOR_OPTIONS)
  get_property(probes TARGET ${target} PROPERTY CUDA_DOCTOR_PROBES)
  get_property(allow_incomplete TARGET ${target} PROPERTY CUDA_DOCTOR_ALLOW_INCOMPLETE)
  get_property(source_folder TARGET ${target} PROPERTY SOURCE_DIR)
  set(generated "")
  # Make has a custom command's rule only in the folder that gave it.
  if(source_folder STREQUAL CMAKE_CURRENT_SOURCE_DIR OR CMAKE_GENERATOR MATCHES "Ninja")
    _cuda_doctor_generated_sources(${target} generated)
  endif()
  _cuda_doctor_add_target(${target} "cuda_doctor_check(${target})" "${options}" ${probes}
                          ${allow_incomplete} "${source_folder}" "${generated}")
  add_dependencies(${target} ${target}-cuda-doctor)
  # A library may be defined in a folder that comes later.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                            CALL _cuda_doctor_connect [[${target}]])")
endfunction()
