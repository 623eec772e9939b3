# Written by samepy. Judges a configure that `samepy cmake` did not start, as far as the cache shows:
# the build files do not exist yet.

function(_samepy_judge_cache)
  get_cmake_property(names CACHE_VARIABLES)
  if(names MATCHES "[^-A-Za-z0-9_./+;]")
    list(FILTER names EXCLUDE REGEX "[^-A-Za-z0-9_./+]")
  endif()
  # One expansion, because a cache may have tens of thousands of entries.
  string(ASCII 30 separator)
  string(REPLACE ";" "}${separator}\$CACHE{" values "${names}")
  string(CONFIGURE "\$CACHE{${values}}" values)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/samepy-cache.txt")
  file(WRITE "${file}" "${names}${separator}${values}")
  _samepy_settle_toolchain()
  _samepy_ask(ask cache "file=${file}" "target=${target}" "cross=${cross}")
  file(REMOVE "${file}")

  foreach(name path IN ZIP_LISTS answer_names answer_paths)
    _samepy_find_user("${name}" "${path}")
    if(user)
      _samepy_pinned()
      _samepy_require(redirects _samepy_stop_or_warn)
      _samepy_stop_or_warn(
        "samepy: the target ${user} would mix two Pythons.\n  pinned: ${pin_executable}\n  ${name}: ${path}\n"
        "Remove that entry with `cmake -U ${name} ${CMAKE_BINARY_DIR}`, or set it to this Python's."
      )
    endif()
  endforeach()
endfunction()

# Sets `user` to a target that is compiled or linked with `path`, the value of the entry `name`.
function(_samepy_find_user name path)
  _samepy_list_directories(-1)
  set(user "" PARENT_SCOPE)
  foreach(directory IN LISTS directories)
    get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_property(type TARGET ${target} PROPERTY TYPE)
      if(type MATCHES "UTILITY|INTERFACE")
        continue()
      endif()
      _samepy_usage_of(${target})
      string(FIND "${usage}" "${path}" at)
      if(NOT at EQUAL -1 OR name MATCHES "^CMAKE_(C|CXX|(EXE|MODULE|SHARED)_LINKER)_FLAGS$")
        set(user ${target} PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
endfunction()

# Sets `usage` to the folders, libraries and options of a target and of all that it links.
function(_samepy_usage_of target)
  set(usage "")
  foreach(
    property
    INCLUDE_DIRECTORIES
    COMPILE_OPTIONS
    COMPILE_FLAGS
    LINK_OPTIONS
    LINK_FLAGS
    SUFFIX
  )
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND usage ";${value}")
  endforeach()
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_BACK pending item)
    string(REGEX REPLACE "^[$]<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" item "${item}")
    if(NOT TARGET "${item}")
      string(APPEND usage ";${item}")
    elseif(NOT item IN_LIST seen)
      list(APPEND seen "${item}")
      set(properties INTERFACE_INCLUDE_DIRECTORIES INTERFACE_COMPILE_OPTIONS INTERFACE_LINK_OPTIONS)
      get_property(type TARGET ${item} PROPERTY TYPE)
      get_property(is_imported TARGET ${item} PROPERTY IMPORTED)
      if(is_imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
        list(APPEND properties LOCATION IMPORTED_IMPLIB)
      endif()
      foreach(property IN LISTS properties)
        get_property(value TARGET ${item} PROPERTY ${property})
        string(APPEND usage ";${value}")
      endforeach()
      get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${more})
    endif()
  endwhile()
  set(usage "${usage}" PARENT_SCOPE)
endfunction()
