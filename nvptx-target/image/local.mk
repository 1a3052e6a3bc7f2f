noinst_LIBRARIES += nvptx-target/image/libgangway-image.a
nvptx_target_image_libgangway_image_a_SOURCES = \
  nvptx-target/image/counterparts.h \
  nvptx-target/image/image.cc \
  nvptx-target/image/image.h \
  nvptx-target/image/registration.h \
  nvptx-target/image/services-block.h
