# Written by samepy. Makes `python3`, `f2py` and their like mean the pinned Python in custom
# commands and tests, whoever starts the build.

function(_samepy_reach_steps directories)
  _samepy_load_pin()
  _samepy_reach_tests("${directories}")
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    _samepy_reach_visual_studio()
  else()
    _samepy_reach_custom_commands("${directories}")
  endif()
endfunction()

function(_samepy_reach_custom_commands directories)
  set(ours "${pin_launcher}")
  if(CMAKE_GENERATOR MATCHES "^(MSYS|Unix) Makefiles$")
    set(ours "${pin_posix_launcher}")
  endif()
  # MinGW's make garbles letters outside ASCII. Under a launcher CMake 4.5 makes a folder CMakeFiles/c,
  # with which a target named `c` looks up to date.
  if(
    (_SAMEPY_NO_LAUNCHER AND CMAKE_GENERATOR MATCHES "Make")
    OR (CMAKE_GENERATOR STREQUAL "MinGW Makefiles" AND ours MATCHES "[^ -~]")
    OR (TARGET c AND CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
  )
    return()
  endif()

  # A target has its directory's launcher, and a directory its parent's, unless it has its own.
  _samepy_add_launcher(GLOBAL)
  foreach(directory IN LISTS directories)
    get_property(inherited DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
    if(NOT inherited STREQUAL ours)
      _samepy_add_launcher(DIRECTORY "${directory}")
    endif()
    get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_property(launcher TARGET ${target} PROPERTY RULE_LAUNCH_CUSTOM)
      if(NOT launcher STREQUAL ours)
        _samepy_add_launcher(TARGET ${target})
      endif()
    endforeach()
  endforeach()
endfunction()

# Takes the scope of set_property(). A launcher of the project's own still runs, behind `ours`.
function(_samepy_add_launcher)
  get_property(launcher ${ARGV} PROPERTY RULE_LAUNCH_CUSTOM)
  string(FIND "${launcher}" "${ours}" at)
  if(at EQUAL -1)
    string(STRIP "${ours} ${launcher}" launcher)
    set_property(${ARGV} PROPERTY RULE_LAUNCH_CUSTOM "${launcher}")
  endif()
endfunction()

# That generator has no launchers. Our folders go first, and those of an earlier Python go.
function(_samepy_reach_visual_studio)
  get_property(folders CACHE CMAKE_MSVCIDE_RUN_PATH PROPERTY VALUE)
  get_property(earlier CACHE _SAMEPY_RUN_PATH PROPERTY VALUE)
  list(REMOVE_ITEM folders ${earlier} ${pin_commands} "")
  set(entry ${pin_commands} ${folders})
  set(CMAKE_MSVCIDE_RUN_PATH "${entry}" CACHE STRING "${pin_help}" FORCE)
  set(_SAMEPY_RUN_PATH "${pin_commands}" CACHE INTERNAL "")
  # The project's own variable hides the entry.
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19 AND NOT CMAKE_MSVCIDE_RUN_PATH STREQUAL entry)
    cmake_language(DEFER CALL list PREPEND CMAKE_MSVCIDE_RUN_PATH "$CACHE{_SAMEPY_RUN_PATH}")
  endif()
endfunction()

# CTest may be started in any directory. It loads a copy of the script that is not hidden, by a
# relative path, so that a build directory can be moved or copied as any other.
function(_samepy_reach_tests directories)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/samepy")
  file(COPY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/env.cmake" DESTINATION "${folder}")
  foreach(directory IN LISTS directories)
    get_property(tests DIRECTORY "${directory}" PROPERTY TESTS)
    get_property(scripts DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
    if(tests OR scripts OR directory STREQUAL CMAKE_SOURCE_DIR)
      get_property(binary_dir DIRECTORY "${directory}" PROPERTY BINARY_DIR)
      file(RELATIVE_PATH script "${binary_dir}" "${folder}/env.cmake")
      set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${script}" ${scripts})
    endif()
  endforeach()
endfunction()
