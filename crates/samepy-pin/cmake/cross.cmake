# Written by samepy. Asks whether this build is for another machine, and for which Python there.

# Sets `cross`, `target` and `python`, as _samepy_settle_toolchain() describes them.
function(_samepy_ask_about_toolchain)
  _samepy_load_pin()
  set(question "")
  foreach(
    name
    CROSSCOMPILING
    SYSTEM_NAME
    SYSTEM_PROCESSOR
    HOST_SYSTEM_NAME
    HOST_SYSTEM_PROCESSOR
    LIBRARY_ARCHITECTURE
    SYSROOT
    FIND_ROOT_PATH_MODE_INCLUDE
  )
    _samepy_may_be_unset(CMAKE_${name})
    list(APPEND question "CMAKE_${name}=${CMAKE_${name}}")
  endforeach()
  foreach(root IN LISTS CMAKE_SYSROOT CMAKE_FIND_ROOT_PATH)
    list(APPEND question "root=${root}")
  endforeach()
  get_property(named GLOBAL PROPERTY _samepy_named_files)
  foreach(family Python3 Python PYTHON)
    foreach(name ${family}_INCLUDE_DIR ${family}_LIBRARY)
      _samepy_read_entry(${name})
      if(${name} AND NOT _samepy_overrides_${name} AND NOT origin STREQUAL "pin")
        list(APPEND named ${${name}})
      endif()
    endforeach()
  endforeach()
  if(named)
    list(REMOVE_DUPLICATES named)
    set_property(GLOBAL PROPERTY _samepy_named_files "${named}")
    list(TRANSFORM named PREPEND named=)
  endif()
  _samepy_may_be_unset(SAMEPY_MAY_BE_NATIVE _SAMEPY_NAMES_TARGET_LIBRARY)
  list(APPEND question ${named} "may-be-native=${SAMEPY_MAY_BE_NATIVE}" "build=${CMAKE_BINARY_DIR}")
  list(APPEND question "names-target-library=${_SAMEPY_NAMES_TARGET_LIBRARY}")

  get_property(asked GLOBAL PROPERTY _samepy_toolchain_question)
  if(NOT "${asked}" STREQUAL question)
    set_property(GLOBAL PROPERTY _samepy_toolchain_question "${question}")
    _samepy_take_toolchain_answer("${question}")
  endif()
  foreach(name cross target python)
    get_property(value GLOBAL PROPERTY _samepy_${name})
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

function(_samepy_take_toolchain_answer question)
  set(answer_cross "${CMAKE_CROSSCOMPILING}")
  set(answer_serves_target FALSE)
  set(answer_target "")
  set(answer_python pinned)
  set(answer_host "")
  set(answer_notice "")
  set(answer_warning "")
  get_property(earlier GLOBAL PROPERTY _samepy_target)
  if(NOT DEFINED CACHE{SAMEPY_CROSS_BUILD})
    list(APPEND question may-change-host=TRUE)
  endif()
  _samepy_ask(ask toolchain ${question})
  foreach(name cross target python serves_target)
    set_property(GLOBAL PROPERTY _samepy_${name} "${answer_${name}}")
  endforeach()
  set(
    SAMEPY_CROSS_BUILD
    "${answer_cross}"
    CACHE INTERNAL
    "Whether this build is for another machine"
  )
  if(answer_host)
    _samepy_change_host()
  endif()

  if(answer_target)
    _samepy_offer_to_pkg_config(pkgconfig-target)
    set(SAMEPY_PINNED_TARGET "${answer_target}" CACHE INTERNAL "The Python that this build is for")
    _samepy_tell_bindings(${answer_python})
  else()
    unset(SAMEPY_PINNED_TARGET CACHE)
    if(answer_cross)
      _samepy_offer_to_pkg_config("")
    else()
      _samepy_offer_to_pkg_config(pkgconfig)
    endif()
  endif()
  if(NOT "${earlier}" STREQUAL answer_target)
    if(answer_notice)
      message(NOTICE "samepy: ${answer_notice}")
    endif()
    if(answer_warning)
      message(NOTICE "warning: ${answer_warning}")
    endif()
  endif()
endfunction()

# Nothing had named the host's Python, and samepy has pinned one of the target's version instead.
function(_samepy_change_host)
  _samepy_load_pin()
  foreach(name IN LISTS pin_executable_names)
    unset(${name} CACHE)
  endforeach()
  _samepy_remove_from_environment(PATH ${pin_commands})
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/facts.cmake")
  unset(_samepy_has_pin_facts)
  unset(_samepy_loaded_facts)
  _samepy_adopt_python()
  _samepy_enter_environment()
endfunction()

# pybind11 and nanobind ask the host's interpreter for these, unless they are set.
function(_samepy_tell_bindings python)
  _samepy_load(${python})
  set(names PYTHON_MODULE_EXTENSION NB_SUFFIX PYTHON_IS_DEBUG PYTHON_MODULE_DEBUG_POSTFIX)
  set(values "${py_extension_suffix}" "${py_extension_suffix}" ${py_is_debug} "")
  foreach(name value IN ZIP_LISTS names values)
    if(NOT DEFINED CACHE{${name}})
      set(${name} "${value}" CACHE INTERNAL "")
    endif()
  endforeach()
  set(PYBIND11_PYTHONLIBS_OVERWRITE OFF CACHE BOOL "Set by samepy")
endfunction()

# pybind11's classic search reads the rest from variables. A part of _samepy_answer_interp.
macro(_samepy_tell_classic_pybind11)
  list(GET py_folders 3 site)
  set(_PYTHON_VERSION_LIST ${py_version} PARENT_SCOPE)
  set(PYTHON_PREFIX "${py_base_prefix}" PARENT_SCOPE)
  set(PYTHON_INCLUDE_DIR "${py_include_dirs}" PARENT_SCOPE)
  set(PYTHON_LIBRARY "${py_shared_library}" PARENT_SCOPE)
  set(PYTHON_SITE_PACKAGES "${site}" PARENT_SCOPE)
  set(PYTHON_SIZEOF_VOID_P ${py_pointer_size} PARENT_SCOPE)
endmacro()
