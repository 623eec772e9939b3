# Written by samepy. Serves include(FindPythonLibs) and include(FindPythonInterp) where policy CMP0148
# has removed CMake's. Plain CMake fails there, and such a call gives no sign of itself, so this goes
# by the text of the running file.

# This runs at each include() of a module and each find_package(), so it makes one test. A pair of files
# that needs nothing is marked by a command of its name, which if() can see without a variable. A macro,
# because only a macro can see which function is reading.
macro(_samepy_on_module_path)
  if(
    NOT
      COMMAND
        "_samepy_plain${_samepy_shows_removed_modules} ${CMAKE_CURRENT_LIST_FILE};${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
  )
    _samepy_on_module_path_in("${CMAKE_CURRENT_FUNCTION}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  endif()
endmacro()

function(_samepy_on_module_path_in function_name function_file)
  set(files "${CMAKE_CURRENT_LIST_FILE};${function_file}")
  string(FIND "${files}" "${CMAKE_ROOT}/" in_cmake)
  if(
    function_name MATCHES "^_samepy_"
    OR (in_cmake EQUAL 0 AND NOT function_file AND NOT _samepy_shows_removed_modules)
  )
    function("_samepy_plain ${files}")
    endfunction()
  elseif(NOT _samepy_lent_CMAKE_MODULE_PATH)
    _samepy_show_removed_modules_if_included()
  endif()
endfunction()

# A part of _samepy_on_module_path_in.
macro(_samepy_show_removed_modules_if_included)
  get_property(includes GLOBAL PROPERTY "_samepy_includes ${files}")
  if("${includes}" STREQUAL "")
    _samepy_includes_removed_module("${CMAKE_CURRENT_LIST_FILE}" "${function_file}")
    set_property(GLOBAL PROPERTY "_samepy_includes ${files}" ${includes})
  endif()
  if(NOT includes)
    function("_samepy_plain ${files}")
    endfunction()
  endif()
  set(ours "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/removed-modules")
  set(folders "${CMAKE_MODULE_PATH}")
  list(REMOVE_ITEM folders "${ours}")
  if(includes)
    set(CMAKE_MODULE_PATH ${folders} "${ours}" PARENT_SCOPE)
    set(_samepy_shows_removed_modules TRUE PARENT_SCOPE)
  elseif(_samepy_shows_removed_modules)
    set(CMAKE_MODULE_PATH "${folders}" PARENT_SCOPE)
    unset(_samepy_shows_removed_modules PARENT_SCOPE)
  endif()
endmacro()

# Sets `includes`, if one of these files does so and does no more with the module path than extend it.
function(_samepy_includes_removed_module list_file function_file)
  set(includes FALSE PARENT_SCOPE)
  foreach(file IN ITEMS "${list_file}" "${function_file}")
    string(FIND "${file}" "${CMAKE_ROOT}/" in_cmake)
    string(FIND "${file}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/" in_pin)
    if(NOT in_cmake EQUAL 0 AND NOT in_pin EQUAL 0 AND EXISTS "${file}")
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
          set(includes TRUE PARENT_SCOPE)
        endif()
      endif()
    endif()
  endforeach()
endfunction()

variable_watch(CMAKE_MODULE_PATH _samepy_on_module_path)
