# Written by samepy. What the pin does at the start of a configure.

# samepy may have rewritten refresh.cmake since enter.cmake read it, unless `samepy cmake` is running.
get_property(_samepy_is_supervised GLOBAL PROPERTY _samepy_supervised)
if(NOT _samepy_is_supervised)
  include("${CMAKE_CURRENT_LIST_DIR}/refresh.cmake")
endif()
unset(_samepy_is_supervised)

foreach(
  _samepy_part
  IN
  ITEMS path steps packages find-hooks search answer answer-development targets finish
)
  include("${CMAKE_CURRENT_LIST_DIR}/${_samepy_part}.cmake")
endforeach()
unset(_samepy_part)

# Sets the py_* facts of a Python: `pinned`, or one that an answer has named. For use in a function,
# which may have them from its caller.
macro(_samepy_load python)
  if(NOT "${_samepy_loaded}" STREQUAL "_samepy_facts_${python}")
    set(_samepy_loaded _samepy_facts_${python})
    cmake_language(CALL ${_samepy_loaded})
  endif()
endmacro()

# Loads a file that most configures do without. It is named for its job, and defines `command`.
function(_samepy_require file command)
  if(NOT COMMAND ${command})
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file}.cmake")
  endif()
endfunction()

function(_samepy_start)
  _samepy_pinned()
  get_property(current GLOBAL PROPERTY _samepy_current)
  if(NOT current)
    _samepy_start_without_samepy("${pin_executable}")
  endif()
  if(NOT "$CACHE{_SAMEPY_CMAKE}" STREQUAL CMAKE_VERSION)
    set_property(GLOBAL PROPERTY _samepy_first_configure TRUE)
  endif()
  _samepy_adopt_python()
  unset(_SAMEPY_REFUSAL CACHE)

  # Reading an input keeps CMake from calling it unused: samepy has used it.
  get_cmake_property(names CACHE_VARIABLES)
  string(REGEX MATCHALL ";(PYTHON|Python|python|SAMEPY)[^;]*" names ";${names}")
  foreach(name IN LISTS names)
    string(TOUPPER "${name}" upper)
    if(upper MATCHES "^(PYTHON3?_(${pin_inputs})|SAMEPY_(${pin_settings}))$")
      set(value "${${name}}")
    endif()
  endforeach()

  _samepy_enter_environment()
  _samepy_watch_searches()
  _samepy_watch_packages()
  variable_watch(done_stamp_file _samepy_on_done_stamp_file)
  _samepy_reach_steps()
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _samepy_finish)
  endif()
endfunction()

# A wrapper around ExternalProject_Add would hide the caller's policies from it. Instead this runs when
# that function sets `done_stamp_file`: by then it has stored its arguments in properties of the target
# `name`, and has not yet made the configure step from them.
function(_samepy_on_done_stamp_file variable access)
  if(access STREQUAL "MODIFIED_ACCESS" AND TARGET "${name}")
    _samepy_require(sub-builds _samepy_pin_external_project)
    _samepy_pin_external_project("${name}")
  endif()
endfunction()

function(_samepy_adopt_python)
  _samepy_pinned()
  _samepy_load(pinned)
  foreach(name IN LISTS pin_executable_names)
    if(NOT IS_ABSOLUTE "$CACHE{${name}}")
      set(${name} "${py_executable}" CACHE FILEPATH "${pin_help}" FORCE)
    endif()
  endforeach()
  set(SAMEPY_PIN "${pin_id}" CACHE INTERNAL "Which Python the cache's entries belong to")
  set(SAMEPY_PINNED_EXECUTABLE "${py_executable}" CACHE INTERNAL "")
  set(SAMEPY_PINNED_NUMPY "${py_numpy_version}" CACHE INTERNAL "")
  set(SAMEPY_PINNED_SERIES "${pin_series}" CACHE INTERNAL "")
  set(SAMEPY_PINNED_STDLIB "${pin_stdlib}" CACHE INTERNAL "")
  # A build that starts after the Python has been replaced configures again first.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pin_watched})
endfunction()

# Nothing can tell what has changed, so CMake's own modules must work everything out again.
function(_samepy_start_without_samepy executable)
  if(NOT EXISTS "${executable}")
    message(
      FATAL_ERROR
      "samepy: this build is pinned to ${executable}, which is gone. "
      "Run `samepy cmake --python ...`, or `cmake --fresh` to drop the pin."
    )
  endif()
  get_filename_component(identity "${executable}" REALPATH)
  file(SIZE "${identity}" size)
  string(APPEND identity " ${size}")
  if(NOT identity STREQUAL "$CACHE{_SAMEPY_UNPROBED}")
    get_cmake_property(names CACHE_VARIABLES)
    list(FILTER names INCLUDE REGEX "^(_Python3?_|PYTHON_(MODULE_EXTENSION|IS_DEBUG)$)")
    foreach(name IN LISTS names)
      unset(${name} CACHE)
    endforeach()
    set(_SAMEPY_UNPROBED "${identity}" CACHE INTERNAL "")
  endif()
endfunction()

_samepy_start()
