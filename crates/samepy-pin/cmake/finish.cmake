# Written by samepy. What the pin does at the end of a configure, from CMake 3.19 on.

function(_samepy_finish)
  _samepy_load_pin()
  # A toolchain file may have put its own in the cache.
  _samepy_install_hook()
  set(cross FALSE)
  if(CMAKE_CROSSCOMPILING OR SAMEPY_TARGET_PYTHON OR _SAMEPY_NAMES_TARGET_LIBRARY)
    _samepy_require(search _samepy_search)
    _samepy_settle_toolchain()
  endif()
  if(NOT cross)
    _samepy_warn_of_unsearched_mix()
  endif()

  _samepy_list_directories()
  _samepy_reach_steps("${directories}")
  if(COMMAND ExternalProject_Add)
    _samepy_require(sub-builds _samepy_pin_external_project)
    _samepy_warn_of_unpinned_sub_builds("${directories}")
  endif()
  get_property(searched GLOBAL PROPERTY _samepy_searched)
  _samepy_list_recorded_searches()
  foreach(package IN LISTS recorded)
    if(NOT package IN_LIST searched)
      _samepy_warn_of_failed_watch("Find${package}.cmake ran without the pin")
    endif()
  endforeach()
endfunction()

# Sets `directories` to the build's source folders.
function(_samepy_list_directories)
  set(all "")
  set(level "${CMAKE_SOURCE_DIR}")
  while(level)
    list(APPEND all "${level}")
    set(below "")
    foreach(directory IN LISTS level)
      get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
      # One source folder can be added twice, even below itself.
      if(children AND NOT DEFINED "seen ${directory}")
        set("seen ${directory}" TRUE)
        list(APPEND below "${children}")
      endif()
    endforeach()
    set(level "${below}")
  endwhile()
  set(directories "${all}" PARENT_SCOPE)
endfunction()

# Sets `recorded` to the packages whose search has left a trace in the cache.
function(_samepy_list_recorded_searches)
  set(recorded "")
  foreach(package Python3 Python PythonInterp PythonLibs)
    if(DEFINED CACHE{FIND_PACKAGE_MESSAGE_DETAILS_${package}})
      list(APPEND recorded ${package})
    endif()
  endforeach()
  set(recorded "${recorded}" PARENT_SCOPE)
endfunction()

# An executable that the project sets and never searches with escapes the checks on searches.
function(_samepy_warn_of_unsearched_mix)
  get_property(reported GLOBAL PROPERTY _samepy_reported_mix)
  _samepy_may_be_unset(${pin_executable_names})
  foreach(name IN LISTS pin_executable_names)
    if(NOT reported AND IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" STREQUAL pin_executable)
      _samepy_ask(ask search "input=${name}" "value=${${name}}" forces=TRUE)
      if(answered AND answer_mix)
        message(
          WARNING
          "samepy: the project sets ${name} to ${answer_mix}, which is another installation than "
          "the pinned ${pin_executable}."
        )
      endif()
    endif()
  endforeach()
endfunction()
