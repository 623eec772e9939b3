# Written by samepy. The imported targets that a search defines.

function(_samepy_define_targets p python numpy_policy)
  if(${p}_Interpreter_FOUND)
    _samepy_import_interpreters(${p})
  endif()
  if(${p}_Development.Embed_FOUND)
    _samepy_import_library(${p} ${python} Python "")
  endif()
  set(names Module SABIModule)
  foreach(name IN LISTS names)
    if(NOT ${p}_Development.${name}_FOUND)
      continue()
    endif()
    if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Windows|Android)")
      _samepy_import(${p} ${name} INTERFACE)
      if(APPLE)
        set_property(
          TARGET ${p}::${name}
          PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-undefined,dynamic_lookup"
        )
      endif()
    elseif(name STREQUAL "Module")
      _samepy_import_library(${p} ${python} ${name} "")
    else()
      _samepy_import_library(${p} ${python} ${name} SABI_)
    endif()
  endforeach()

  if(${p}_NumPy_FOUND AND NOT TARGET ${p}::NumPy)
    add_library(${p}::NumPy INTERFACE IMPORTED)
    set_property(
      TARGET ${p}::NumPy
      PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${${p}_NumPy_INCLUDE_DIRS}"
    )
    if(NOT numpy_policy STREQUAL "NEW")
      set_property(TARGET ${p}::NumPy PROPERTY INTERFACE_LINK_LIBRARIES ${p}::Module)
    endif()
  endif()
endfunction()

function(_samepy_import_interpreters p)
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
  set(debug "${${p}_EXECUTABLE_DEBUG}")
  if(debug AND NOT TARGET ${p}::InterpreterDebug)
    add_executable(${p}::InterpreterDebug IMPORTED)
    set_property(TARGET ${p}::InterpreterDebug PROPERTY IMPORTED_LOCATION "${debug}")
    set_target_properties(
      ${p}::InterpreterMultiConfig
      PROPERTIES IMPORTED_CONFIGURATIONS DEBUG IMPORTED_LOCATION_DEBUG "${debug}"
    )
  endif()
endfunction()

function(_samepy_import p name type)
  if(NOT TARGET ${p}::${name})
    add_library(${p}::${name} ${type} IMPORTED)
  endif()
  set_property(TARGET ${p}::${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${${p}_INCLUDE_DIRS}")
  set(definitions ${${p}_DEFINITIONS})
  if(
    WIN32
    AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.31.8
    AND NOT CMAKE_VERSION MATCHES "^4.0.[012]$"
  )
    list(APPEND definitions Py_NO_LINK_LIB)
  endif()
  if(definitions)
    set_property(TARGET ${p}::${name} PROPERTY INTERFACE_COMPILE_DEFINITIONS "${definitions}")
  endif()
endfunction()

# `kind` is SABI_ for the library of the stable ABI, and otherwise empty.
function(_samepy_import_library p python name kind)
  set(library ${p}_${kind}LIBRARY)
  set(runtime ${p}_RUNTIME_${kind}LIBRARY)
  if(${library}_RELEASE MATCHES "[.]a$" AND NOT ${runtime}_RELEASE)
    _samepy_load(${python})
    _samepy_import(${p} ${name} STATIC)
    set_property(TARGET ${p}::${name} PROPERTY INTERFACE_LINK_LIBRARIES ${py_link_flags})
  else()
    _samepy_import(${p} ${name} SHARED)
    if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_SYSROOT)
      # A cross linker does not know where the target has the libraries that libpython needs.
      get_filename_component(folder "${${library}_RELEASE}" DIRECTORY)
      string(REGEX REPLACE "/usr(/lib[^/]*(/[^/]+)?)$" "\\1" beside_usr "${folder}")
      set(option "LINKER:-rpath-link,${folder}:${beside_usr}")
      set_property(TARGET ${p}::${name} PROPERTY INTERFACE_LINK_OPTIONS "${option}")
    endif()
  endif()

  if(NOT ${library}_DEBUG)
    _samepy_locate(${p}::${name} "" "${${library}_RELEASE}" "${${runtime}_RELEASE}")
    return()
  endif()
  set_property(TARGET ${p}::${name} PROPERTY IMPORTED_CONFIGURATIONS RELEASE DEBUG)
  foreach(config _RELEASE _DEBUG)
    _samepy_locate(${p}::${name} ${config} "${${library}${config}}" "${${runtime}${config}}")
  endforeach()
endfunction()

function(_samepy_locate target config library dll)
  set_property(TARGET ${target} PROPERTY IMPORTED_LINK_INTERFACE_LANGUAGES${config} C)
  if(dll)
    set_property(TARGET ${target} PROPERTY IMPORTED_IMPLIB${config} "${library}")
    set(library "${dll}")
  endif()
  set_property(TARGET ${target} PROPERTY IMPORTED_LOCATION${config} "${library}")
endfunction()
