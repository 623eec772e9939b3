# Written by samepy. The imported targets that a search defines, and the old commands.

function(_samepy_define_targets p)
  if(${p}_Interpreter_FOUND)
    set(names Interpreter)
    if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.30)
      list(APPEND names InterpreterMultiConfig)
    endif()
    foreach(name IN LISTS names)
      if(NOT TARGET ${p}::${name})
        add_executable(${p}::${name} IMPORTED)
        set_property(TARGET ${p}::${name} PROPERTY IMPORTED_LOCATION "${${p}_EXECUTABLE}")
      endif()
    endforeach()
  endif()

  foreach(name Module SABIModule)
    if(${p}_Development.${name}_FOUND)
      _samepy_import_library(${name} INTERFACE "${${p}_INCLUDE_DIRS}")
    endif()
  endforeach()

  if(${p}_Development.Embed_FOUND)
    if(${p}_LIBRARIES MATCHES "[.]a$")
      cmake_language(EVAL CODE "${_samepy_facts}")
      _samepy_import_library(Python STATIC "${${p}_INCLUDE_DIRS}")
      set_property(TARGET ${p}::Python PROPERTY INTERFACE_LINK_LIBRARIES ${py_link_flags})
    else()
      _samepy_import_library(Python SHARED "${${p}_INCLUDE_DIRS}")
    endif()
    set_target_properties(
      ${p}::Python
      PROPERTIES IMPORTED_LINK_INTERFACE_LANGUAGES C IMPORTED_LOCATION "${${p}_LIBRARIES}"
    )
  endif()

  if(${p}_NumPy_FOUND AND NOT TARGET ${p}::NumPy)
    _samepy_import_library(NumPy INTERFACE "${${p}_NumPy_INCLUDE_DIRS}")
    if(NOT _samepy_numpy_policy STREQUAL "NEW")
      set_property(TARGET ${p}::NumPy PROPERTY INTERFACE_LINK_LIBRARIES ${p}::Module)
    endif()
  endif()
endfunction()

function(_samepy_import_library name type include_dir)
  if(NOT TARGET ${p}::${name})
    add_library(${p}::${name} ${type} IMPORTED)
  endif()
  set_property(TARGET ${p}::${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
endfunction()

# FindPythonLibs has two undocumented commands. Whoever calls one gets CMake's own.
function(_samepy_define_legacy_functions)
  foreach(command PYTHON_ADD_MODULE PYTHON_WRITE_MODULES_HEADER)
    if(NOT COMMAND ${command})
      cmake_language(
        EVAL CODE
          "function(${command})\n_samepy_load_legacy_functions()\n${command}(\${ARGV})\nendfunction()"
      )
    endif()
  endforeach()
endfunction()

function(_samepy_load_legacy_functions)
  set(_samepy_package PythonLibs)
  set(PythonLibs_FIND_QUIETLY TRUE)
  _samepy_allow_deprecated_modules()
  include("${CMAKE_ROOT}/Modules/FindPythonLibs.cmake")
endfunction()
