// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/support/site.h"

#include <map>
#include <mutex>
#include <utility>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {

const Site& Site::at(std::string_view file, unsigned line) {
  static std::mutex mutex;
  static auto& sites = *new std::map<std::pair<unsigned, std::string>, Site>;
  const std::lock_guard lock(mutex);
  return sites.try_emplace({line, std::string(file)}, std::string(file), line).first->second;
}

std::string Site::name(const Site* site) {
  return site == nullptr ? "(API)" : concat(site->file, ":", site->line);
}

}  // namespace gangway::runtime
