# Written by samepy. Makes find_program() give the pinned Python's commands, by their real paths.

# find_program() reads this variable when it has to search, and not when its result is cached.
function(_samepy_watch_programs)
  variable_watch(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM _samepy_on_find_program)
endfunction()

# A macro, because only a macro can see which function is reading.
macro(_samepy_on_find_program)
  # On Windows any path may get backslashes, and only a name that has no real program finds a stand-in.
  if(NOT CMAKE_HOST_WIN32)
    _samepy_expect_stand_ins("${CMAKE_CURRENT_LIST_FILE}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  endif()
  if(CMAKE_PREFIX_PATH OR CMAKE_PROGRAM_PATH OR DEFINED ENV{CMAKE_PREFIX_PATH})
    _samepy_outrank_prefixes()
  endif()
endmacro()

# A search may find a stand-in, and CMake does not tell which variable gets it. So the variables of
# the running files' calls that name one of the commands are watched. What this misses is reported,
# and replaced at the next configure. The names here are prefixed, since the calls are expanded.
function(_samepy_expect_stand_ins)
  get_property(_samepy_calls GLOBAL PROPERTY "_samepy_calls ${ARGV}")
  if(NOT DEFINED _samepy_calls)
    _samepy_read_program_calls(${ARGV})
  endif()
  if(NOT _samepy_calls)
    return()
  endif()
  get_property(_samepy_pattern GLOBAL PROPERTY _samepy_command_pattern)
  string(CONFIGURE "${_samepy_calls}" _samepy_calls)
  string(REGEX MATCHALL "[(][^ )]+ [^)]*${_samepy_pattern}" _samepy_calls "${_samepy_calls}")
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

# Sets `_samepy_calls` to the arguments of the files' calls that may name one of the commands.
function(_samepy_read_program_calls)
  _samepy_pinned()
  set_property(GLOBAL PROPERTY _samepy_command_pattern "(${pin_command_pattern})")
  set(kept "")
  foreach(file IN LISTS ARGV)
    if(EXISTS "${file}")
      file(READ "${file}" text)
      string(REGEX REPLACE "#[^\n]*" "" text "${text}")
      set(
        call
        "[^_a-z](find|FIND)_[A-Za-z_]*(program|PROGRAM)[ \t]*[(][^()]*([$]{|${pin_command_pattern})[^()]*[)]"
      )
      string(REGEX MATCHALL "${call}" calls " ${text}")
      string(APPEND kept "${calls}")
    endif()
  endforeach()
  # Only references to variables are left to expand.
  string(REGEX REPLACE "[][ \t\r\n\";@\\\\]+" " " kept "${kept}")
  string(REGEX REPLACE "[$][A-Za-z]+{|{[^}]*[^-A-Za-z0-9_./+{$}]" "" kept "${kept}")
  string(REPLACE "( " "(" kept "${kept}")
  set_property(GLOBAL PROPERTY "_samepy_calls ${ARGV}" "${kept}")
  set(_samepy_calls "${kept}" PARENT_SCOPE)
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

# find_program() tries these variables before PATH, and one of their folders may have another Python.
# The commands go first in CMAKE_PREFIX_PATH until _samepy_on_any_search(); no project code runs between.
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

function(_samepy_begin_program_search)
  get_property(is_watching GLOBAL PROPERTY _samepy_searches_program SET)
  set_property(GLOBAL PROPERTY _samepy_searches_program TRUE)
  if(NOT is_watching)
    # The project may be the one that read the variable, and its next search of another kind.
    foreach(kind INCLUDE LIBRARY PACKAGE)
      variable_watch(CMAKE_FIND_ROOT_PATH_MODE_${kind} _samepy_on_other_search)
    endforeach()
    variable_watch(CMAKE_FIND_APPBUNDLE _samepy_before_prefixes)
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
