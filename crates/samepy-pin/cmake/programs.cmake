# Written by samepy. Makes find_program() give the pinned Python's commands.

include("${CMAKE_CURRENT_LIST_DIR}/stand-ins.cmake")

# Expects stand-ins, and writes the callback anew so that later searches from the same files cost a test or
# two. That callback runs in the project's scope, where it must set nothing, CMAKE_MATCH_<n> included.
# The names here are prefixed, since references to the project's variables are expanded.
function(_samepy_prepare_program_search _samepy_file _samepy_function_file)
  set(_samepy_files [["${CMAKE_CURRENT_LIST_FILE}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"]])
  set(_samepy_if_other_words "")
  # On Windows any path may get backslashes, and only a name that has no real program finds a stand-in.
  if(NOT CMAKE_HOST_WIN32)
    _samepy_load_program_calls("${_samepy_file}" "${_samepy_function_file}")
    _samepy_expect_stand_ins()
    if(NOT _samepy_words STREQUAL "")
      string(CONFIGURE "${_samepy_words}" _samepy_now)
      _samepy_spell_has_changed("${_samepy_words}" "${_samepy_now}")
      set(arguments "\"${_samepy_words}\" [[${_samepy_pattern}]] ${_samepy_files}")
      set(_samepy_if_other_words "elseif(${has_changed})\n_samepy_on_other_words(${arguments})")
    endif()
  endif()

  _samepy_spell_has_changed(
    [[${CMAKE_CURRENT_LIST_FILE};${CMAKE_CURRENT_FUNCTION_LIST_FILE}]]
    "${_samepy_file};${_samepy_function_file}"
  )
  # A Python may appear in a prefix at any time, so each search looks for one.
  cmake_language(
    EVAL CODE
      "macro(_samepy_on_find_program)
        if(${has_changed})
          _samepy_prepare_program_search(${_samepy_files})
        ${_samepy_if_other_words}
        endif()
        if(CMAKE_PREFIX_PATH OR CMAKE_PROGRAM_PATH OR DEFINED ENV{CMAKE_PREFIX_PATH})
          _samepy_outrank_prefixes()
        endif()
      endmacro()"
  )
endfunction()

# Sets `has_changed` to a condition for if(): that `references` no longer expand to `now`.
function(_samepy_spell_has_changed references now)
  # The user's text must stay inside its brackets. One that loses a `]` here always counts as changed.
  string(REPLACE "]" "" now "${now}")
  set(has_changed "NOT \"${references}\" STREQUAL [[${now}]]" PARENT_SCOPE)
endfunction()

# The variables in the running files' calls have new values, as in a loop.
function(_samepy_on_other_words _samepy_now _samepy_pattern _samepy_file _samepy_function_file)
  if(_samepy_now MATCHES "${_samepy_pattern}")
    _samepy_prepare_program_search("${_samepy_file}" "${_samepy_function_file}")
  endif()
endfunction()

# find_program() tries these variables before PATH, and one of their folders may have another Python.
function(_samepy_outrank_prefixes)
  file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" from_environment)
  set(folders ${CMAKE_PREFIX_PATH} ${from_environment})
  list(TRANSFORM folders APPEND /bin)
  _samepy_pinned()
  foreach(folder IN LISTS folders CMAKE_PREFIX_PATH CMAKE_PROGRAM_PATH)
    if(EXISTS "${folder}/python3${pin_exe}" OR EXISTS "${folder}/python${pin_exe}")
      if(NOT folder STREQUAL pin_own_folder)
        _samepy_begin_program_search()
      endif()
      return()
    endif()
  endforeach()
endfunction()

# The commands go first in CMAKE_PREFIX_PATH while this search collects its folders. No project code
# runs meanwhile.
function(_samepy_begin_program_search)
  get_property(is_watching GLOBAL PROPERTY _samepy_searches_program SET)
  set_property(GLOBAL PROPERTY _samepy_searches_program TRUE)
  if(NOT is_watching)
    # The project may be the one that read the variable, and its next search of another kind.
    foreach(kind INCLUDE LIBRARY PACKAGE)
      variable_watch(CMAKE_FIND_ROOT_PATH_MODE_${kind} _samepy_on_other_search)
    endforeach()
    variable_watch(CMAKE_FIND_APPBUNDLE _samepy_before_prefixes)
    variable_watch(CMAKE_SYSTEM_IGNORE_PATH _samepy_after_prefixes)
  endif()
endfunction()

function(_samepy_on_other_search)
  set_property(GLOBAL PROPERTY _samepy_searches_program FALSE)
endfunction()

function(_samepy_before_prefixes)
  get_property(searches_program GLOBAL PROPERTY _samepy_searches_program)
  if(searches_program)
    set_property(GLOBAL PROPERTY _samepy_searches_program FALSE)
    _samepy_pinned()
    list(TRANSFORM pin_commands REPLACE "/bin$" "" OUTPUT_VARIABLE prefixes)
    list(APPEND prefixes ${CMAKE_PREFIX_PATH})
    _samepy_lend_variable(CMAKE_PREFIX_PATH prefixes)
  endif()
endfunction()

function(_samepy_after_prefixes)
  _samepy_return_variable(CMAKE_PREFIX_PATH)
endfunction()
