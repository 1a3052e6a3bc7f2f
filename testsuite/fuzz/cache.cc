// SPDX-License-Identifier: GPL-3.0-or-later
// A cache entry, whose file is damaged from some place on, gives what was stored or nothing.
#include <filesystem>

#include "libgomp-plugin/support/code-cache.h"
#include "nvptx-target/driver/files.h"
#include "testsuite/fuzz/target.h"

using namespace gangway;

void try_input(std::string_view input) {
  if (input.size() < 2) return;
  const std::size_t key_bytes = static_cast<unsigned char>(input[0]);
  const std::size_t kept_bytes = static_cast<unsigned char>(input[1]);
  const std::string_view code = input.substr(2);
  const std::string_view key = code.substr(0, key_bytes);

  runtime::CodeCache cache("cache", std::size_t{1} << 30);
  cache.store(key, code);
  CHECK(cache.find(key) == code);
  for (const auto& entry : std::filesystem::recursive_directory_iterator("cache")) {
    if (!entry.is_regular_file()) continue;
    driver::write_file(entry, driver::read_file(entry).substr(0, kept_bytes).append(code));
    CHECK(cache.find(key).value_or(std::string(code)) == code);
    std::filesystem::remove(entry);
  }
}
