# Written by samepy. Follows a project that points a search at its own venv, and stops one that
# would bring in another installation.

# Sets `python` to the one that this search gets. samepy is asked only if the project has changed an
# input, or NumPy may have changed since the configure began.
function(_samepy_follow_project package python target)
  _samepy_family(${package})
  _samepy_load(${python})
  _samepy_where_project_points(${package} "${py_executable}" "${py_venv}" "${py_prefix};${py_base_prefix}")
  set(question "")
  if(input)
    set(question "input=${input}" "value=${value}" "forces=${forces}")
  endif()
  if(NOT package STREQUAL "PythonInterp")
    foreach(name ${family}_INCLUDE_DIR ${family}_LIBRARY)
      set(own "${py_include_dirs};${py_shared_library};${py_static_library}")
      if(IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" IN_LIST own AND NOT _samepy_lent_${name})
        list(APPEND question "file=${name}=${${name}}")
      endif()
    endforeach()
  endif()
  if("NumPy" IN_LIST ${package}_FIND_COMPONENTS)
    _samepy_may_have_changed("${py_numpy_witness}")
    if(changed)
      list(APPEND question "renew=numpy")
    endif()
  endif()

  if(question)
    _samepy_ask(ask search "target=${target}" ${question})
    if(answered)
      set(python "${answer_python}")
      _samepy_act_on_search_answer()
    elseif(forces)
      set(python "")
    endif()
  endif()
  set(python "${python}" PARENT_SCOPE)
endfunction()

# A part of _samepy_follow_project.
macro(_samepy_act_on_search_answer)
  if(answer_warning)
    message(WARNING "samepy: ${answer_warning}")
  endif()
  if(answer_mix)
    _samepy_refuse_mix("${input}" "${answer_mix}")
  endif()
  foreach(name IN LISTS answer_foreign)
    # A package manager's wrapper looks up its own Python just before the search, as vcpkg's does.
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    if(help MATCHES "^Path to a " AND "${${name}}" STREQUAL "$CACHE{${name}}")
      _samepy_replace_found_file(${name} ${python})
    else()
      _samepy_refuse_mix(${name} "${${name}}")
      set(python "")
    endif()
  endforeach()
endmacro()

function(_samepy_replace_found_file name python)
  _samepy_load(${python})
  set(own "${py_shared_library}")
  if(name MATCHES "_INCLUDE_DIR$")
    set(own "${py_include_dir}")
  elseif(NOT own)
    set(own "${py_static_library}")
  endif()
  set_property(CACHE ${name} PROPERTY VALUE "${own}")
endfunction()

# Sets `changed`: the project may have installed or upgraded a package since this configure began.
function(_samepy_may_have_changed witness)
  get_property(pythonpath GLOBAL PROPERTY _samepy_pythonpath)
  set(changed TRUE PARENT_SCOPE)
  if(EXISTS "${witness}" AND "$ENV{PYTHONPATH}" STREQUAL "${pythonpath}")
    set(changed FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `input` and `value` to a variable that the project has changed and its value, and `forces`
# to whether CMake would then take nothing else. The other arguments are the pinned Python's.
function(_samepy_where_project_points package own_executable own_venv own_prefixes)
  _samepy_family(${package})
  set(input "")
  set(forces FALSE)
  set(executable ${family}${${package}_ARTIFACTS_PREFIX}_EXECUTABLE)
  set(environment "$ENV{VIRTUAL_ENV}")
  get_property(path GLOBAL PROPERTY _samepy_path)

  set(value "${${executable}}")
  if(family STREQUAL "PYTHON" AND value AND NOT IS_ABSOLUTE "${value}")
    # Only the deprecated module takes a bare name.
    get_filename_component(value "${value}" PROGRAM)
  endif()

  if(IS_ABSOLUTE "${value}" AND NOT value STREQUAL own_executable)
    set(input ${executable})
    set(forces TRUE)
  elseif(family STREQUAL "PYTHON")
    # The deprecated modules take no hints.
  elseif(
    ${family}_ROOT_DIR
    AND NOT "${${family}_ROOT_DIR}" STREQUAL "$ENV{pythonLocation}"
    AND NOT "${${family}_ROOT_DIR}" IN_LIST own_prefixes
  )
    set(input ${family}_ROOT_DIR)
    list(GET ${family}_ROOT_DIR 0 value)
  elseif(environment AND NOT environment STREQUAL own_venv)
    set(input "ENV{VIRTUAL_ENV}")
    set(value "${environment}")
    string(COMPARE EQUAL "${${family}_FIND_VIRTUALENV}" "ONLY" forces)
  elseif(NOT "$ENV{PATH}" STREQUAL "${path}")
    file(TO_CMAKE_PATH "$ENV{PATH}" folders)
    list(POP_FRONT folders value)
    if(EXISTS "${value}/../pyvenv.cfg")
      set(input "ENV{PATH}")
    endif()
  endif()

  # A hint counts only while no executable is set, and the one in the cache is samepy's doing.
  if(input AND NOT input STREQUAL executable)
    if(DEFINED CACHE{${executable}})
      _samepy_pinned()
      unset(${executable} CACHE)
      set(is_set "${${executable}}")
      set(${executable} "${own_executable}" CACHE FILEPATH "${pin_help}")
      if(is_set)
        set(input "")
      endif()
    elseif(${executable})
      set(input "")
    else()
      set(forces TRUE)
    endif()
  endif()
  set(input "${input}" PARENT_SCOPE)
  set(value "${value}" PARENT_SCOPE)
  set(forces ${forces} PARENT_SCOPE)
endfunction()

function(_samepy_refuse_mix input value)
  set_property(GLOBAL PROPERTY _samepy_reported_mix TRUE)
  _samepy_load(pinned)
  _samepy_stop_or_warn(
    "samepy: this search would mix two Pythons.\n  pinned: ${py_executable} (${py_name})\n  ${input}: ${value}\n"
    "Stop setting ${input}, or pin that Python with `samepy cmake --python`."
  )
endfunction()

function(_samepy_stop_or_warn fault cure)
  _samepy_pinned()
  if(pin_allow_mixed)
    message(WARNING "${fault}")
  else()
    # For doctor. An entry can't hold a line break.
    string(REGEX REPLACE "\n *" ";" lines "${fault}${cure}")
    set(_SAMEPY_REFUSAL "${lines}" CACHE INTERNAL "")
    message(FATAL_ERROR "${fault}${cure} `samepy cmake --allow-mixed` makes this a warning.")
  endif()
endfunction()

# An executable that the project sets and never searches with escapes the checks above.
function(_samepy_warn_of_unsearched_mix)
  get_property(reported GLOBAL PROPERTY _samepy_reported_mix)
  _samepy_pinned()
  foreach(name IN LISTS pin_executable_names)
    if(NOT reported AND IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" STREQUAL pin_executable)
      set(answer_mix "")
      _samepy_ask(ask search "input=${name}" "value=${${name}}" forces=TRUE)
      if(answer_mix)
        message(
          WARNING
          "samepy: the project sets ${name} to ${answer_mix}, which is another installation than "
          "the pinned ${pin_executable}."
        )
      endif()
    endif()
  endforeach()
endfunction()
