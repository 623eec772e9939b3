# Written by samepy. Follows a project that points a search at its own venv, and stops one that
# would bring in another installation.

# Changes `facts` if the project has pointed this search elsewhere, or refuses if that would mix.
function(_samepy_follow_project)
  _samepy_where_project_points()
  if(input)
    _samepy_ask(describe "${target}")
    set(relation unknown)
    if(answer)
      set(pinned_facts "${facts}")
      set(facts "${answer}")
      string(REGEX MATCH "relation ([a-z0-9]+)" relation "${answer}")
      set(relation "${CMAKE_MATCH_1}")
      string(REGEX MATCH "py_name [[]=*[[]([^]]*)" other "${answer}")
      set(other "${CMAKE_MATCH_1}")
    endif()

    if(relation STREQUAL "unknown" AND NOT forces)
      # CMake too passes over a hint that leads to no Python.
    elseif(answer MATCHES "^# relation same, holds the pin" AND NOT input MATCHES "_EXECUTABLE$")
      set(facts "${pinned_facts}")
    elseif(relation MATCHES "python2|unknown")
      set(facts "")
    elseif(relation STREQUAL "other" AND forces)
      _samepy_refuse_mix("${input}" "${target} (${other})")
    elseif(relation STREQUAL "other")
      set(facts "${pinned_facts}")
      message(
        WARNING
        "samepy: ${input} points at ${target} (${other}), but this build is pinned to "
        "${py_executable} (${py_name}), and the search gets that."
      )
    endif()
  endif()

  if(facts AND NOT package STREQUAL "PythonInterp" AND (${family}_INCLUDE_DIR OR ${family}_LIBRARY))
    cmake_language(EVAL CODE "${facts}")
    foreach(part INCLUDE_DIR LIBRARY)
      set(value "${${family}_${part}}")
      set(known "${py_include_dir}" "${py_shared_library}" "${py_static_library}")
      if(IS_ABSOLUTE "${value}" AND NOT value IN_LIST known)
        _samepy_ask(is-foreign "${py_executable}" "${value}")
        if(answer STREQUAL "yes")
          _samepy_refuse_mix(${family}_${part} "${value}")
          set(facts "")
        endif()
      endif()
    endforeach()
  endif()
  set(facts "${facts}" PARENT_SCOPE)
endfunction()

# Sets `input` and `target` to a variable that the project has changed and its value, and `forces`
# to whether CMake would then take nothing else.
function(_samepy_where_project_points)
  set(input "")
  set(forces FALSE)
  set(executable ${family}${${package}_ARTIFACTS_PREFIX}_EXECUTABLE)
  set(environment "$ENV{VIRTUAL_ENV}")
  get_property(path GLOBAL PROPERTY _samepy_path)

  set(target "${${executable}}")
  if(family STREQUAL "PYTHON" AND target AND NOT IS_ABSOLUTE "${target}")
    # Only the deprecated module takes a bare name.
    get_filename_component(target "${target}" PROGRAM)
  endif()

  if(IS_ABSOLUTE "${target}" AND NOT target STREQUAL py_executable)
    set(input ${executable})
    set(forces TRUE)
  elseif(family STREQUAL "PYTHON")
    # The deprecated modules take no hints.
  elseif(
    ${family}_ROOT_DIR
    AND NOT "${${family}_ROOT_DIR}" STREQUAL "$ENV{pythonLocation}"
    AND NOT "${${family}_ROOT_DIR}" STREQUAL py_prefix
    AND NOT "${${family}_ROOT_DIR}" STREQUAL py_base_prefix
  )
    set(input ${family}_ROOT_DIR)
    list(GET ${family}_ROOT_DIR 0 target)
  elseif(environment AND NOT environment STREQUAL py_venv)
    set(input "ENV{VIRTUAL_ENV}")
    set(target "${environment}")
    string(COMPARE EQUAL "${${family}_FIND_VIRTUALENV}" "ONLY" forces)
  elseif(NOT "$ENV{PATH}" STREQUAL "${path}")
    file(TO_CMAKE_PATH "$ENV{PATH}" folders)
    list(POP_FRONT folders target)
    if(EXISTS "${target}/../pyvenv.cfg")
      set(input "ENV{PATH}")
    endif()
  endif()

  # A hint counts only while no executable is set, and the one in the cache is samepy's doing.
  if(input AND NOT input STREQUAL executable)
    if(DEFINED CACHE{${executable}})
      unset(${executable} CACHE)
      set(is_set "${${executable}}")
      set(${executable} "${py_executable}" CACHE FILEPATH "${pin_help}")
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
  set(target "${target}" PARENT_SCOPE)
  set(forces ${forces} PARENT_SCOPE)
endfunction()

function(_samepy_refuse_mix input value)
  set_property(GLOBAL PROPERTY _samepy_reported_mix TRUE)
  set(
    text
    "samepy: this search would mix two Pythons.\n  pinned: ${py_executable} (${py_name})\n  ${input}: ${value}\n"
  )
  if(pin_allow_mixed)
    message(WARNING "${text}")
  else()
    message(
      FATAL_ERROR
      "${text}Stop setting ${input}, pin that Python with `samepy cmake --python`, "
      "or pass --allow-mixed."
    )
  endif()
endfunction()

# An executable that the project sets and never searches with escapes the checks above.
function(_samepy_warn_of_unsearched_mix)
  get_property(reported GLOBAL PROPERTY _samepy_reported_mix)
  if(reported OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  foreach(name IN LISTS pin_executable_names)
    if(IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" STREQUAL py_executable)
      _samepy_ask(describe "${${name}}")
      if(answer MATCHES "^# relation other")
        message(
          WARNING
          "samepy: the project sets ${name} to ${${name}}, which is another installation than "
          "the pinned ${py_executable}."
        )
      endif()
    endif()
  endforeach()
endfunction()
