# Written by samepy. What the pin does at the end of a configure, from CMake 3.19 on.

function(_samepy_finish)
  _samepy_settle_toolchain()
  # So that a large build costs no more than a small one.
  _samepy_list_directories(200)
  _samepy_reach_directories("${directories}")
  _samepy_check_targets()
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
    _samepy_require(output-lists _samepy_prevent_output_lists)
    _samepy_prevent_output_lists()
  endif()
  _samepy_define_skipped_interpreters()
  if(NOT cross)
    _samepy_warn_of_unsearched_mix()
  endif()

  get_property(supervised GLOBAL PROPERTY _samepy_supervised)
  get_property(current GLOBAL PROPERTY _samepy_current)
  if(current AND NOT supervised)
    _samepy_require(judge _samepy_judge_cache)
    _samepy_judge_cache()
  endif()
endfunction()

# Sets `directories` to the build's source folders, the top ones first: `limit` of them, or all for -1.
function(_samepy_list_directories limit)
  set(all "")
  set(level "${CMAKE_SOURCE_DIR}")
  while(NOT level STREQUAL "")
    list(APPEND all "${level}")
    list(LENGTH all count)
    if(limit GREATER 0 AND count GREATER_EQUAL limit)
      list(SUBLIST all 0 ${limit} all)
      break()
    endif()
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

# Looking at every target would slow a large build, so it is done only where something may be found:
# with a CMake that is new to this build, after an earlier find, or if no sub-build has been seen.
function(_samepy_check_targets)
  get_property(is_first GLOBAL PROPERTY _samepy_first_configure)
  get_property(has_sub_builds GLOBAL PROPERTY _samepy_pinned_a_sub_build)
  if(NOT is_first AND (has_sub_builds OR NOT COMMAND ExternalProject_Add))
    return()
  endif()
  set(checked_with "${CMAKE_VERSION}")
  get_property(global GLOBAL PROPERTY RULE_LAUNCH_CUSTOM)
  _samepy_list_directories(-1)
  foreach(directory IN LISTS directories)
    get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    get_property(inherited DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
    if(NOT inherited STREQUAL global)
      _samepy_add_launcher(DIRECTORY "${directory}")
      get_property(inherited DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
      set(checked_with "")
    endif()
    foreach(target IN LISTS targets)
      get_property(launcher TARGET ${target} PROPERTY RULE_LAUNCH_CUSTOM)
      get_property(is_external TARGET ${target} PROPERTY _EP_SOURCE_DIR SET)
      if(NOT launcher STREQUAL inherited)
        _samepy_add_launcher(TARGET ${target})
        set(checked_with "")
      elseif(is_external)
        _samepy_require(sub-builds _samepy_warn_if_unpinned)
        _samepy_warn_if_unpinned(${target})
      endif()
    endforeach()
  endforeach()
  set(
    _SAMEPY_CMAKE
    "${checked_with}"
    CACHE INTERNAL
    "The CMake with which every target was checked"
  )
endfunction()

# `if(NOT Python3_EXECUTABLE)` skips a search whose target the project's commands may still name.
function(_samepy_define_skipped_interpreters)
  _samepy_pinned()
  foreach(p Python3 Python)
    get_property(searched GLOBAL PROPERTY _samepy_searched_${p})
    if(NOT searched AND NOT TARGET ${p}::Interpreter)
      add_executable(${p}::Interpreter IMPORTED GLOBAL)
      set_property(TARGET ${p}::Interpreter PROPERTY IMPORTED_LOCATION "${pin_executable}")
    endif()
  endforeach()
endfunction()

# An executable that the project sets and never searches with escapes the checks on searches.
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
