include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

# cuda_doctor_check(<target> [PROBES] [STRICT] [FAIL_ON <severity>] [ARGS <option>...])
#
# Runs `cuda-doctor check` on the target's sources before they compile; a failing finding stops the
# build. PROBES also runs the toolchain's probes. STRICT also stops the build when something could
# not be checked.
function(cuda_doctor_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "PROBES;STRICT" "FAIL_ON" "ARGS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "cuda_doctor_check: there is no target \"${target}\"")
  elseif(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuda_doctor_check: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "cuda_doctor_check needs a Ninja or Makefile generator")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  set(options ${ARG_ARGS})
  if(NOT ARG_PROBES)
    list(PREPEND options --no-probes)
  endif()
  if(DEFINED ARG_FAIL_ON)
    list(PREPEND options --fail-on ${ARG_FAIL_ON})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON
                        CUDA_DOCTOR_OPTIONS "${options}" CUDA_DOCTOR_STRICT ${ARG_STRICT})
  # Deferred, so that what is added to the target after this call counts too.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuda_doctor_add_step [[${target}]])")
endfunction()

# The targets that may generate headers for `target`: those that it or its libraries wait for.
function(_cuda_doctor_prerequisites target result)
  set(pending ${target})
  set(visited "")
  set(found "")
  while(pending)
    list(POP_FRONT pending current)
    if(TARGET "${current}" AND NOT current IN_LIST visited)
      list(APPEND visited ${current})
      get_property(dependencies TARGET ${current} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
      get_property(libraries TARGET ${current} PROPERTY LINK_LIBRARIES)
      get_property(interfaces TARGET ${current} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND found ${dependencies})
      list(APPEND pending ${libraries} ${interfaces})
    endif()
  endwhile()
  list(FILTER found EXCLUDE REGEX "-cuda-doctor$")
  list(REMOVE_ITEM found ${target})
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(_cuda_doctor_add_step target)
  if(TARGET ${target}-cuda-doctor)
    return()
  endif()
  get_property(options TARGET ${target} PROPERTY CUDA_DOCTOR_OPTIONS)
  get_property(strict TARGET ${target} PROPERTY CUDA_DOCTOR_STRICT)
  get_property(source_folder TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "\\$<|>$")
  set(generated "")
  if(source_folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    foreach(source IN LISTS sources)
      get_source_file_property(is_generated "${source}" GENERATED)
      if(is_generated)
        list(APPEND generated "${source}")
      endif()
    endforeach()
  endif()
  # It runs in every build: only the tool's cache knows each header that the answer depends on.
  add_custom_target(${target}-cuda-doctor
    COMMAND ${CMAKE_COMMAND} -DDOCTOR=$<TARGET_FILE:CudaDoctor::cuda-doctor> -DNAME=${target}
            -DBUILD=${CMAKE_BINARY_DIR} "-DOPTIONS=${options}" -DSTRICT=${strict}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CudaDoctorRun.cmake
    DEPENDS ${generated}
    WORKING_DIRECTORY ${source_folder}
    COMMENT "Checking ${target} with cuda-doctor" VERBATIM)
  _cuda_doctor_prerequisites(${target} prerequisites)
  add_dependencies(${target}-cuda-doctor CudaDoctor::cuda-doctor ${prerequisites})
  add_dependencies(${target} ${target}-cuda-doctor)
endfunction()
