# Written by samepy. Gives the real path of a program where find_program() has found the pin's stand-in.

# A search may find a stand-in, and CMake does not tell which variable gets it. So the variables of
# the running files' calls that name one of the commands are watched. What this misses is reported,
# and replaced at the next configure. Reads the results of _samepy_load_program_calls().
function(_samepy_expect_stand_ins)
  string(CONFIGURE "${_samepy_calls}" _samepy_calls)
  string(REGEX MATCHALL "[(][^ )]+ [^)]*(${_samepy_pattern})" _samepy_calls "${_samepy_calls}")
  foreach(call IN LISTS _samepy_calls)
    if(call MATCHES "^[(]([^ ]+)")
      get_property(is_watched GLOBAL PROPERTY "_samepy_watches ${CMAKE_MATCH_1}")
      if(NOT is_watched)
        set_property(GLOBAL PROPERTY "_samepy_watches ${CMAKE_MATCH_1}" TRUE)
        variable_watch("${CMAKE_MATCH_1}" _samepy_on_program_result)
      endif()
    endif()
  endforeach()
endfunction()

# Sets `_samepy_pattern`, which matches the commands' names; `_samepy_calls`, the arguments of the files'
# calls that may name one; and `_samepy_words`, what in those can make a later search differ.
function(_samepy_load_program_calls list_file function_file)
  get_property(is_read GLOBAL PROPERTY "_samepy_calls ${ARGV}" SET)
  _samepy_pinned()
  if(NOT is_read)
    _samepy_read_program_calls("${pin_command_pattern}" "${list_file}" "${function_file}")
    set_property(GLOBAL PROPERTY "_samepy_calls ${ARGV}" "${calls}")
    set_property(GLOBAL PROPERTY "_samepy_words ${ARGV}" "${words}")
  endif()
  foreach(result calls words)
    get_property(value GLOBAL PROPERTY "_samepy_${result} ${ARGV}")
    set(_samepy_${result} "${value}" PARENT_SCOPE)
  endforeach()
  set(_samepy_pattern "${pin_command_pattern}" PARENT_SCOPE)
endfunction()

# Sets `calls` and `words`.
function(_samepy_read_program_calls pattern list_file function_file)
  set(kept "")
  foreach(file IN ITEMS "${list_file}" "${function_file}")
    if(EXISTS "${file}")
      file(READ "${file}" text)
      string(REGEX REPLACE "#[^\n]*" "" text "${text}")
      set(
        call
        "[^_a-z](find|FIND)_[A-Za-z_]*(program|PROGRAM)[ \t]*[(][^()]*([$]{|${pattern})[^()]*[)]"
      )
      string(REGEX MATCHALL "${call}" calls " ${text}")
      string(APPEND kept "${calls}")
    endif()
  endforeach()
  # Only references to variables are left to expand.
  string(REGEX REPLACE "[][ \t\r\n\";@\\\\]+" " " kept "${kept}")
  string(REGEX REPLACE "[$][A-Za-z]+{|{[^}]*[^-A-Za-z0-9_./+{$}]" "" kept "${kept}")
  string(REPLACE "( " "(" kept "${kept}")
  set(calls "${kept}" PARENT_SCOPE)

  set(name "[-A-Za-z0-9_./+]*")
  string(REGEX MATCHALL "[$]{${name}([$]{${name}}${name})*}" words "${kept}")
  # A call that names a command outright has more to tell only if its result is a reference.
  string(REGEX MATCHALL "[(][^ )]*[$]{[^)]*" open_calls "${kept}")
  string(REGEX MATCHALL "${pattern}" commands "${open_calls}")
  list(APPEND words ${commands})
  list(REMOVE_DUPLICATES words)
  # In the callback these would be its own arguments.
  list(FILTER words EXCLUDE REGEX "{ARG(C|N|V[0-9]*)}")
  set(words "${words}" PARENT_SCOPE)
endfunction()

function(_samepy_on_program_result variable access value)
  get_filename_component(folder "${value}" DIRECTORY)
  if(
    NOT access STREQUAL "READ_ACCESS"
    OR NOT folder STREQUAL "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bin"
  )
    return()
  endif()
  _samepy_pinned()
  get_filename_component(name "${value}" NAME)
  list(FIND pin_command_names "${name}" at)
  if(NOT at EQUAL -1)
    list(GET pin_command_programs ${at} program)
    if("$CACHE{${variable}}" STREQUAL value)
      set_property(CACHE ${variable} PROPERTY VALUE "${program}")
    endif()
    if(NOT "${${variable}}" STREQUAL program)
      set(${variable} "${program}" PARENT_SCOPE)
    endif()
  endif()
endfunction()
