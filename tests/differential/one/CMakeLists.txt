# CMake's modules remember earlier searches; each request must start from nothing.
get_cmake_property(names CACHE_VARIABLES)
list(FILTER names INCLUDE REGEX "^(_?Python|PYTHON|FIND_PACKAGE_MESSAGE)")
foreach(name IN LISTS names)
  unset(${name} CACHE)
endforeach()
foreach(family Python3 Python PYTHON)
  set(${family}_EXECUTABLE "${WANTED}" CACHE FILEPATH "Set by samepy")
endforeach()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/m.c" "")

message(STATUS "request ${id}")
include("${request}" NO_POLICY_SCOPE)

function(record key value)
  file(APPEND "${CMAKE_BINARY_DIR}/${id}.txt" "${key}=${value}\n")
endfunction()

get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^(Python|PYTHON)")
# A scratch variable that CMake's module leaves behind.
list(FILTER names EXCLUDE REGEX "_COPYRIGHT$")
list(REMOVE_DUPLICATES names)
foreach(name IN LISTS names)
  string(REPLACE "\n" " " value "${${name}}")
  record(${name} "${value}")
endforeach()

foreach(command Python3_add_library Python_add_library PYTHON_ADD_MODULE)
  if(COMMAND ${command})
    record("${command}()" defined)
  endif()
endforeach()

get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
foreach(
  name
  Interpreter
  InterpreterDebug
  InterpreterMultiConfig
  Module
  SABIModule
  Python
  NumPy
)
  list(APPEND targets Python3::${name} Python::${name})
endforeach()
set(
  interface_properties
  TYPE
  IMPORTED_GLOBAL
  INTERFACE_COMPILE_DEFINITIONS
  INTERFACE_INCLUDE_DIRECTORIES
  INTERFACE_LINK_LIBRARIES
  INTERFACE_LINK_OPTIONS
)
set(
  other_properties
  COMPILE_DEFINITIONS
  DEBUG_POSTFIX
  EXCLUDE_FROM_ALL
  IMPORTED_CONFIGURATIONS
  IMPORTED_IMPLIB
  IMPORTED_LINK_INTERFACE_LANGUAGES
  IMPORTED_LOCATION
  LINK_LIBRARIES
  PREFIX
  SOURCES
  SUFFIX
)
foreach(target IN LISTS targets)
  if(TARGET ${target})
    set(properties ${interface_properties})
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND properties ${other_properties})
    endif()
    foreach(property IN LISTS properties)
      get_property(is_set TARGET ${target} PROPERTY ${property} SET)
      get_property(value TARGET ${target} PROPERTY ${property})
      if(is_set)
        record("${target} ${property}" "<${value}>")
      endif()
    endforeach()
  endif()
endforeach()
