// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/resources/specialiser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/settings.h"
#include "nvptx-target/image/image.h"

namespace gangway::runtime {
namespace {

constexpr std::chrono::seconds longest_wait_at_end{1};
constexpr std::chrono::seconds longest_wait_for_variants{1};
constexpr unsigned most_threads = 4;

bool is_earned(const std::shared_ptr<Specialiser::Order>& order) { return order->earned; }

// Unlike a pipe, it needs no reader while it is written, and raises no SIGPIPE.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text = {}) : file_(memfd_create("gangway", MFD_CLOEXEC)) {
    if (pwrite(file_, text.data(), text.size(), 0) == std::ssize(text)) return;
    const int error = errno;
    close(file_);
    throw std::system_error(error, std::generic_category(), "memfd_create");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(file_); }

  [[nodiscard]] int descriptor() const { return file_; }
  [[nodiscard]] std::string text() const {
    std::string text(lseek(file_, 0, SEEK_END), '\0');
    return pread(file_, text.data(), text.size(), 0) == std::ssize(text) ? text : "";
  }

 private:
  int file_;
};

// The child gets none of the program's other files, nor what it preloads.
pid_t spawn(std::vector<std::string> words,
            const std::array<const MemoryFile*, 3>& standard_files) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const char* library_path = secure_getenv("LD_LIBRARY_PATH");
  std::string setting = concat("LD_LIBRARY_PATH=", library_path != nullptr ? library_path : "");
  const std::array<char*, 2> environment{library_path != nullptr ? setting.data() : nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int next = 0;
  for (const MemoryFile* file : standard_files)
    posix_spawn_file_actions_adddup2(&actions, file->descriptor(), next++);
  posix_spawn_file_actions_addclosefrom_np(&actions, next);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  return child;
}

}  // namespace

Specialiser::Specialiser(Device& device, CodeCache& cache, const std::string& code_key,
                         const std::filesystem::path& support_folder)
    : device_(device), cache_(cache), compiler_(support_folder / "specialise") {
  if (settings().specialise == Specialise::never) return;
  if (struct stat file{}; stat(compiler_.c_str(), &file) == 0)
    key_prefix_ = concat(code_key, "\nvariant by ", file.st_size, " ", file.st_mtime, "\n");
  else if (settings().specialise == Specialise::always)
    throw std::runtime_error(concat("GANGWAY_SPECIALISE=always needs ", compiler_.string()));
}

std::string Specialiser::key_of(const Recipe& recipe) const {
  std::string key = key_prefix_;
  for (const std::string& fact : recipe.facts) key += fact + " ";
  return concat(key, "\n", recipe.ir);
}

// In the cache, a line before the code gives the size of its environment.
std::optional<MachineCode> Specialiser::find_in_cache(const Recipe& recipe) const {
  const std::optional<std::string> entry = cache_.find(key_of(recipe));
  if (!entry) return std::nullopt;
  return MachineCode{entry->substr(entry->find('\n') + 1),
                     std::strtoul(entry->c_str(), nullptr, 10)};
}

MachineCode Specialiser::make(const Recipe& recipe) {
  const std::string ptx = run_compiler(recipe);
  MachineCode code{device_.compile(ptx), image::environment_words(ptx)};
  cache_.store(key_of(recipe), concat(code.environment_words, "\n", code.bytes));
  return code;
}

std::string Specialiser::run_compiler(const Recipe& recipe) {
  const MemoryFile input(recipe.ir);
  const MemoryFile output;
  const MemoryFile errors;
  std::vector<std::string> words{compiler_};
  words.insert(words.end(), recipe.facts.begin(), recipe.facts.end());

  std::unique_lock lock(mutex_);
  if (finished_ && settings().specialise != Specialise::always)
    throw std::runtime_error("the program is ending");
  const pid_t child = spawn(words, {&input, &output, &errors});
  compilers_.insert(child);
  lock.unlock();
  // The child keeps its number until `finish` can no longer use it.
  siginfo_t ending{};
  while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  lock.lock();
  compilers_.erase(child);
  lock.unlock();
  // The program may have reaped the child itself, and then only its output tells.
  waitpid(child, nullptr, WNOHANG);
  std::string ptx = output.text();
  if (ending.si_status != 0 || ptx.empty())
    throw std::runtime_error(concat(compiler_.string(), " failed: ", errors.text()));
  return ptx;
}

std::shared_ptr<Specialiser::Order> Specialiser::make_in_background(Recipe recipe) {
  auto order = std::make_shared<Order>(std::move(recipe));
  const std::lock_guard lock(mutex_);
  if (finished_) return order;
  waiting_.push_back(order);
  const std::size_t most = std::clamp(usable_cpus() - 1, 1U, most_threads);
  helpers_.start(std::min(waiting_.size() + begun_.size(), most), [this] { serve(); });
  changed_.notify_all();
  return order;
}

void Specialiser::wait_for(const Order& order) {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest_wait_for_variants - time_waited_,
                    [&] { return order.ready || finished_; });
  time_waited_ += std::chrono::steady_clock::now() - start;
}

void Specialiser::serve() {
  for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
    changed_.wait(lock, [this] { return finished_ || !waiting_.empty(); });
    if (finished_) return;
    const auto earned = std::ranges::find_if(waiting_, is_earned);
    const auto next = earned != waiting_.end() ? earned : waiting_.begin();
    const std::shared_ptr<Order> order = std::move(*next);
    waiting_.erase(next);
    if (order.use_count() == 1) continue;
    begun_.insert(order);
    lock.unlock();
    try {
      order->result = make(order->recipe);
    } catch (const std::exception& error) {
      if (settings().trace && order->earned) say(concat("no variant: ", error.what()));
    }
    order->ready = true;
    lock.lock();
    begun_.erase(order);
  }
}

void Specialiser::finish() {
  {
    std::unique_lock lock(mutex_);
    if (!finished_ && !settings().cache_folder.empty())
      changed_.wait_for(lock, longest_wait_at_end, [this] {
        return std::ranges::none_of(waiting_, is_earned) && std::ranges::none_of(begun_, is_earned);
      });
    finished_ = true;
    if (!begun_.empty())
      for (const pid_t compiler : compilers_) kill(compiler, SIGKILL);
  }
  // The driver must not be in the middle of compiling when it is shut down.
  helpers_.stop();
}

}  // namespace gangway::runtime
