# Written by samepy. Serves include(FindPythonLibs) and include(FindPythonInterp) where policy CMP0148
# has removed CMake's. Plain CMake fails there, and such a call gives no sign of itself, so this goes
# by the text of the running file.

# A macro, because only a macro can see which function is reading.
macro(_samepy_on_module_path)
  if(
    NOT
      "${CMAKE_CURRENT_LIST_FILE};${CMAKE_CURRENT_FUNCTION_LIST_FILE}" STREQUAL "${_samepy_reader}"
  )
    _samepy_show_removed_modules("${CMAKE_CURRENT_LIST_FILE}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  endif()
endmacro()

function(_samepy_show_removed_modules list_file function_file)
  set(ours "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/removed-modules")
  if(_samepy_lent_CMAKE_MODULE_PATH)
    return()
  endif()
  set(folders "${CMAKE_MODULE_PATH}")
  list(REMOVE_ITEM folders "${ours}")
  _samepy_includes_removed_module("${list_file}")
  if(NOT includes AND function_file)
    _samepy_includes_removed_module("${function_file}")
  endif()
  if(includes)
    list(APPEND folders "${ours}")
    unset(_samepy_reader PARENT_SCOPE)
  else()
    set(_samepy_reader "${list_file};${function_file}" PARENT_SCOPE)
  endif()
  if(NOT folders STREQUAL "${CMAKE_MODULE_PATH}")
    set(CMAKE_MODULE_PATH "${folders}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `includes`. It is false if the file does more with the module path than extend it.
function(_samepy_includes_removed_module file)
  get_property(includes GLOBAL PROPERTY "_samepy_includes ${file}")
  if(NOT DEFINED includes)
    set(includes FALSE)
    string(FIND "${file}" "${CMAKE_ROOT}/" in_cmake)
    if(NOT in_cmake EQUAL 0 AND EXISTS "${file}")
      file(READ "${file}" text)
      string(FIND "${text}" "FindPython" at)
      if(NOT at EQUAL -1)
        string(TOLOWER "${text}" text)
        string(REGEX REPLACE "#[^\n]*" "" text "${text}")
        set(
          extends
          "(set|list)[ \t]*[(][ \t\r\n]*((append|prepend|insert)[ \t\r\n]+)?cmake_module_path"
        )
        string(REGEX REPLACE "${extends}[^)]*" "" text "${text}")
        if(
          text MATCHES "include[ \t]*[(][ \t\r\n\"]*findpython(libs|interp)"
          AND NOT text MATCHES "cmake_module_path"
        )
          set(includes TRUE)
        endif()
      endif()
    endif()
    set_property(GLOBAL PROPERTY "_samepy_includes ${file}" ${includes})
  endif()
  set(includes ${includes} PARENT_SCOPE)
endfunction()

variable_watch(CMAKE_MODULE_PATH _samepy_on_module_path)
