# Script behind cuda_doctor_check(): runs DOCTOR on the sources that BUILD compiles for NAME.
cmake_minimum_required(VERSION 3.22)

# The database, unlike the target's SOURCES, has no headers and knows of unity builds.
file(READ "${BUILD}/compile_commands.json" database)
string(REGEX REPLACE "[.+]" "\\\\\\0" name_pattern "${NAME}")
string(REGEX REPLACE "CMakeFiles/${name_pattern}\\.dir/[^\n]*\n *\"file\"" "\n\"file\""
       database "${database}")
string(REGEX MATCHALL "\n\"file\": \"[^\n]*\"" fields "${database}")
set(sources "")
foreach(field IN LISTS fields)
  string(JSON source GET "{${field}}" file)
  if(NOT source MATCHES "/cmake_pch\\.|\\.([fF][0-9]*|[sS]|asm)$")
    list(APPEND sources "${source}")
  endif()
endforeach()
list(REMOVE_DUPLICATES sources)
if(NOT sources)
  message(FATAL_ERROR "cuda_doctor_check: ${NAME} compiles no sources to check")
endif()

execute_process(COMMAND "${DOCTOR}" check -p "${BUILD}" ${sources} ${OPTIONS}
                RESULT_VARIABLE status OUTPUT_VARIABLE report OUTPUT_STRIP_TRAILING_WHITESPACE)
if(report MATCHES "^No (new )?problems found")
  string(REGEX MATCH "^[^\n]*" report "${report}")
endif()
message("${report}")
if(status EQUAL 3 AND NOT STRICT)
  message("cuda-doctor could not check all of ${NAME}; the build goes on")
elseif(NOT status EQUAL 0)
  message(FATAL_ERROR "cuda-doctor stopped the build of ${NAME}")
endif()
