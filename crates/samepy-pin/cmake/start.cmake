# Written by samepy. What the pin does at the start and the end of a configure.

foreach(
  _samepy_part
  IN
  ITEMS
    facts
    module-path
    path
    commands
    sub-builds
    bindings
    search
    redirects
    hand-over
    answer
    answer-legacy
    advice
    targets
    add-library
)
  include("${CMAKE_CURRENT_LIST_DIR}/${_samepy_part}.cmake")
endforeach()

function(_samepy_start)
  _samepy_pinned()
  get_property(current GLOBAL PROPERTY _samepy_current)
  if(NOT current)
    _samepy_start_without_samepy()
  endif()

  foreach(name IN LISTS pin_executable_names)
    if(NOT IS_ABSOLUTE "$CACHE{${name}}")
      set(${name} "${py_executable}" CACHE FILEPATH "${pin_help}" FORCE)
    endif()
  endforeach()
  set(SAMEPY_PIN "${pin_id}" CACHE INTERNAL "Which Python the cache's entries belong to")
  set(SAMEPY_PINNED_EXECUTABLE "${py_executable}" CACHE INTERNAL "")
  list(GET py_folders 0 stdlib)
  set(SAMEPY_PINNED_STDLIB "${stdlib}" CACHE INTERNAL "")

  # Reading an input keeps CMake from calling it unused: samepy has used it.
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^([Pp][Yy][Tt][Hh][Oo][Nn]|SAMEPY)")
  foreach(name IN LISTS names)
    string(TOUPPER "${name}" upper)
    if(upper MATCHES "^(PYTHON3?_(${pin_inputs})|SAMEPY_(STOCK_FIND|PROJECT_INCLUDE_BEFORE))$")
      set(value "${${name}}")
    endif()
  endforeach()

  # A build that starts after the Python has been replaced configures again first.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pin_watched})
  set_property(GLOBAL PROPERTY _samepy_pythonpath "$ENV{PYTHONPATH}")
  _samepy_put_commands_first()
  _samepy_reach_build_steps()
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _samepy_finish)
  endif()
endfunction()

function(_samepy_finish)
  _samepy_pinned()
  _samepy_reach_every_step()
  _samepy_warn_of_unsearched_mix()
  # `if(NOT Python3_EXECUTABLE)` skips a search whose target the project's commands may still name.
  foreach(p Python3 Python)
    get_property(searched GLOBAL PROPERTY _samepy_searched_${p})
    if(NOT searched AND NOT TARGET ${p}::Interpreter)
      add_executable(${p}::Interpreter IMPORTED GLOBAL)
      set_property(TARGET ${p}::Interpreter PROPERTY IMPORTED_LOCATION "${py_executable}")
    endif()
  endforeach()
endfunction()

# Nothing can tell what has changed, so CMake's own modules must work everything out again.
function(_samepy_start_without_samepy)
  if(NOT EXISTS "${py_executable}")
    message(
      FATAL_ERROR
      "samepy: this build is pinned to ${py_executable}, which is gone. "
      "Run `samepy cmake --python ...`, or `cmake --fresh` to drop the pin."
    )
  endif()
  get_filename_component(identity "${py_executable}" REALPATH)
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
variable_watch(CMAKE_MODULE_PATH _samepy_on_module_path)
variable_watch(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM _samepy_on_find_program)
variable_watch(CMAKE_IGNORE_PATH _samepy_after_find_program)
variable_watch(done_stamp_file _samepy_on_external_project)
variable_watch(pybind11_DIR _samepy_on_bindings)
variable_watch(nanobind_DIR _samepy_on_bindings)
