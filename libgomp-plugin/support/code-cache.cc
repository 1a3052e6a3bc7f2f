// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A file holds a checksum of the rest, the whole key and the code.  It gets its name only once it
// is complete, and its time of modification is that of its last use.
#include "libgomp-plugin/support/code-cache.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view text) {
  return std::to_string(std::hash<std::string_view>{}(text));
}

std::string heading(std::string_view key) { return concat(key.size(), "\n", key); }

// Writing past this limit would kill the process with SIGXFSZ.
std::size_t largest_file() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

}  // namespace

CodeCache::CodeCache(const std::string& folder, std::size_t most_bytes) : most_bytes_(most_bytes) {
  std::error_code ignored;
  if (!folder.empty()) folder_ = fs::absolute(folder, ignored) / concat("code-", geteuid());
}

bool CodeCache::is_private() const {
  struct stat status {};
  return lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string CodeCache::file_for(std::string_view key) const {
  return concat(folder_, "/", digest(key));
}

std::optional<std::string> CodeCache::find(std::string_view key) const {
  const std::string path = file_for(key);
  std::error_code error;
  if (!is_private() || !fs::is_regular_file(path, error)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::string checksum;
  std::getline(file, checksum);
  if (!file) return std::nullopt;
  const std::string body(std::istreambuf_iterator<char>(file), {});
  const std::string expected = heading(key);
  if (checksum != digest(body) || !body.starts_with(expected)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return body.substr(expected.size());
}

void CodeCache::store(std::string_view key, std::string_view code) {
  const std::string body = concat(heading(key), code);
  const std::string text = concat(digest(body), "\n", body);
  if (folder_.empty() || text.size() > std::min(most_bytes_, largest_file())) return;

  std::error_code ignored;
  fs::create_directories(fs::path(folder_).parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private()) return;

  std::string draft = folder_ + "/draft-XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const bool written = write(file, text.data(), text.size()) == std::ssize(text);
  if (close(file) != 0 || !written || rename(draft.c_str(), file_for(key).c_str()) != 0)
    unlink(draft.c_str());

  const std::lock_guard lock(mutex_);
  if (text.size() <= room_) {
    room_ -= text.size();
  } else {
    room_ = most_bytes_ / 8;
    evict();
  }
}

// Removes the files that were used longest ago, until `room_` more bytes would fit.
void CodeCache::evict() const {
  struct File {
    fs::file_time_type used;
    std::size_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::size_t total = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    const std::size_t bytes = entry->file_size(error);
    if (error) continue;
    files.push_back({entry->last_write_time(error), bytes, entry->path()});
    total += bytes;
  }
  std::ranges::sort(files, {}, &File::used);
  for (const File& file : files) {
    if (total <= most_bytes_ - room_) break;
    fs::remove(file.path, error);
    total -= file.bytes;
  }
}

}  // namespace gangway::runtime
