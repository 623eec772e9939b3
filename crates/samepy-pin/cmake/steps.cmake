# Written by samepy. Makes `python3`, `f2py` and their like mean the pinned Python in custom
# commands, tests and install steps.

function(_samepy_reach_steps)
  _samepy_pinned()
  _samepy_add_launcher(GLOBAL)
  _samepy_reach_tests("${CMAKE_CURRENT_SOURCE_DIR}")
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    # That generator has no launchers.
    set(CMAKE_MSVCIDE_RUN_PATH "${pin_commands}" CACHE STRING "${pin_help}")
  endif()
  variable_watch(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME _samepy_on_install)
endfunction()

# Takes the scope of set_property(). A launcher of the project's own still runs, behind ours.
function(_samepy_add_launcher)
  _samepy_pinned()
  set(ours "${pin_launcher}")
  if(CMAKE_GENERATOR MATCHES "^(MSYS|Unix) Makefiles$")
    set(ours "${pin_posix_launcher}")
  endif()
  get_property(launcher ${ARGV} PROPERTY RULE_LAUNCH_CUSTOM)
  string(FIND "${launcher}" "${ours}" at)
  if(at EQUAL -1)
    string(STRIP "${ours} ${launcher}" launcher)
    set_property(${ARGV} PROPERTY RULE_LAUNCH_CUSTOM "${launcher}")
  endif()
endfunction()

function(_samepy_reach_tests directory)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/env.cmake")
  get_property(scripts DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
  if(NOT script IN_LIST scripts)
    set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${script}" ${scripts})
  endif()
endfunction()

# The project may have replaced the launcher with its own, and CTest may be started in any directory.
function(_samepy_reach_directories directories)
  _samepy_add_launcher(GLOBAL)
  get_property(inherited GLOBAL PROPERTY RULE_LAUNCH_CUSTOM)
  list(POP_FRONT directories top)
  _samepy_reach_tests("${top}")
  foreach(directory IN LISTS top directories)
    get_property(launcher DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
    if(NOT launcher STREQUAL inherited)
      _samepy_add_launcher(DIRECTORY "${directory}")
    endif()
  endforeach()
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/env.cmake")
  foreach(directory IN LISTS directories)
    get_property(tests DIRECTORY "${directory}" PROPERTY TESTS)
    if(tests)
      set_property(DIRECTORY "${directory}" APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
    endif()
  endforeach()
endfunction()

# install() reads this variable. A rule that was added sooner would give a project an `install`
# target that it does not have.
function(_samepy_on_install variable access)
  if(access MATCHES "READ_ACCESS$" AND NOT "${_samepy_installs}" STREQUAL CMAKE_CURRENT_BINARY_DIR)
    set(_samepy_installs "${CMAKE_CURRENT_BINARY_DIR}" PARENT_SCOPE)
    # CMake wraps the code in a test of the component. It must run for each, and add none.
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/env.cmake")
    install(CODE "endif()\ninclude([==[${script}]==] OPTIONAL)\nif(0)" COMPONENT "")
  endif()
endfunction()
