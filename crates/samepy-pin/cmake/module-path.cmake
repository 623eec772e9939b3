# Written by samepy. Puts samepy's find modules first on CMAKE_MODULE_PATH, but only for the reads
# that look for them. Projects overwrite that variable, and some use it as a single folder:
# configure_file("${CMAKE_MODULE_PATH}/config.in" ...).

# A macro, because only a macro can see which function is reading.
macro(_samepy_on_module_path variable access)
  # Most reads are CMake's own modules including each other, which need nothing.
  if(DEFINED CMAKE_FIND_PACKAGE_NAME OR NOT CMAKE_CURRENT_LIST_DIR STREQUAL "${CMAKE_ROOT}/Modules")
    _samepy_adjust_module_path(${access} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  endif()
endmacro()

function(_samepy_adjust_module_path access function_file)
  if(NOT access MATCHES "READ_ACCESS$")
    return()
  endif()
  set(wanted TRUE)
  if(NOT "${CMAKE_FIND_PACKAGE_NAME}" MATCHES "^Python(3|Interp|Libs)?$")
    _samepy_includes_find_module("${CMAKE_CURRENT_LIST_FILE}")
    if(NOT wanted AND function_file)
      _samepy_includes_find_module("${function_file}")
    endif()
  endif()

  set(ours "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules")
  set(folders "${CMAKE_MODULE_PATH}")
  if(wanted OR ours IN_LIST folders)
    list(REMOVE_ITEM folders "${ours}")
    if(wanted)
      list(PREPEND folders "${ours}")
    endif()
    set(CMAKE_MODULE_PATH "${folders}" PARENT_SCOPE)
  endif()
endfunction()

# include(FindPythonLibs) gives no sign of itself, so the file that is running is looked at.
function(_samepy_includes_find_module file)
  get_property(wanted GLOBAL PROPERTY "_samepy_includes ${file}")
  if("${wanted}" STREQUAL "")
    set(wanted FALSE)
    string(FIND "${file}" "${CMAKE_ROOT}/" in_cmake)
    if(NOT in_cmake EQUAL 0 AND EXISTS "${file}")
      file(READ "${file}" text)
      string(TOLOWER "${text}" text)
      string(FIND "${text}" [[${cmake_module_path}/]] as_folder)
      set(module [[(findpython|(find)?[$]{[a-z0-9_]+}["]?[ )])]])
      if(as_folder EQUAL -1 AND text MATCHES "include[ \t]*[(][ \t\r\n]*[\"]?${module}")
        set(wanted TRUE)
      endif()
    endif()
    set_property(GLOBAL PROPERTY "_samepy_includes ${file}" ${wanted})
  endif()
  set(wanted ${wanted} PARENT_SCOPE)
endfunction()
