project('example', 'c')
openmp = dependency('openmp')
parts = static_library('parts', '../library.c', dependencies: openmp)
executable('openmp', '../main.c', link_with: parts, dependencies: openmp)
