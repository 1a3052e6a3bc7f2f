// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/native-tier.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iterator>

#include "libgomp-plugin/support/code-cache.h"
#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/platform.h"
#include "libgomp-plugin/support/settings.h"
#include "libgomp-plugin/support/time-limit.h"

namespace gangway::runtime::cpu {
namespace {

namespace fs = std::filesystem;

// A sample takes about 0.15 ms.  Loading cached code costs a few.  Compiling costs 300, and 4 for
// each instruction; it starts at a fraction of that, since what has run so long usually goes on,
// and the next run gains too.
constexpr std::uint64_t samples_to_load = 8;
constexpr std::uint64_t samples_to_compile = 150;

// The compiler's name for the vector instructions to use, or null to interpret.
const char* instruction_set() {
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  const CpuCode choice = settings().cpu_code;
  if ((choice == CpuCode::avx2 && !has_avx2) || (choice == CpuCode::avx512 && !has_avx512)) {
    throw std::runtime_error("this CPU lacks the instructions that GANGWAY_CPU_CODE names");
  }
  if (choice == CpuCode::interpreted || !has_avx2) return nullptr;
  return has_avx512 && choice != CpuCode::avx2 ? "avx512" : "avx2";
}

// Neither this nor the cache is ever destroyed: a program may launch a kernel while it exits.
const fs::path& compiler = *new fs::path(own_file().parent_path() / "gangway-cpu-compile");

// A library's constructor holds that lock while it waits for its regions.
bool can_take_loaders_lock() {
  return finishes_within(std::chrono::seconds(2), [] { own_file(); });
}

CodeCache& cache() {
  static CodeCache& instance = *new CodeCache(settings().cache_folder, settings().cache_bytes);
  return instance;
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(fs::temp_directory_path() / "gangway-XXXXXX") {
    if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(const char* name) const { return concat(path_, "/", name); }

 private:
  std::string path_;
};

void write_file(const std::string& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

// The program may reap children itself, so the caller goes by the output and not by the status.
void run_to_end(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
    throw std::system_error(error, std::generic_category(), command[0]);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

void NativeTier::CloseLibrary::operator()(void* library) const { dlclose(library); }

NativeTier::NativeTier(std::string_view ptx, const Program& program)
    : ptx_(ptx), program_(program), entries_(program.functions.size()) {
  if (settings().cpu_code == CpuCode::automatic) return;
  for (std::size_t index = 0; index < entries_.size(); ++index) install(index, true);
}

void NativeTier::sample(const Function& function) {
  const std::size_t index = index_of(function);
  const std::uint64_t samples = ++entries_[index].samples;
  const bool is_hot = samples == samples_to_compile + function.code.size();
  if (samples != samples_to_load && !is_hot) return;
  ++compiling_;
  try {
    install(index, is_hot);
  } catch (const std::runtime_error& error) {
    static std::atomic_flag warned;
    if (!warned.test_and_set())
      say(concat("warning: the CPU device will be slow, since it cannot compile: ", error.what()));
  }
  --compiling_;
}

void NativeTier::install(std::size_t index, bool may_compile) {
  Entry& entry = entries_[index];
  const std::lock_guard lock(entry.mutex);
  const char* const instructions = instruction_set();
  if (!instructions || entry.library) return;

  const std::string key =
      concat(compiler.native(), " ", fs::last_write_time(compiler).time_since_epoch().count(), " ",
             fs::file_size(compiler), " ", instructions, " ", index, "\n", ptx_);
  const std::optional<std::string> cached = cache().find(key);
  if (!cached && !may_compile) return;
  if (settings().cpu_code == CpuCode::automatic && !can_take_loaders_lock())
    throw std::runtime_error("a library is still being opened");

  const TemporaryFolder folder;
  const std::string library = folder.file("code.so");
  if (cached) {
    write_file(library, *cached);
  } else {
    write_file(folder.file("module.ptx"), ptx_);
    run_to_end({compiler, instructions, folder.file("module.ptx"), program_.functions[index].name,
                library});
  }
  entry.library.reset(dlopen(library.c_str(), RTLD_NOW));
  if (!entry.library) throw std::runtime_error(dlerror());
  if (!cached) {
    std::ifstream file(library, std::ios::binary);
    cache().store(key, std::string(std::istreambuf_iterator<char>(file), {}));
  }
  entry.code = reinterpret_cast<NativeCode>(dlsym(entry.library.get(), native_symbol));
}

}  // namespace gangway::runtime::cpu
