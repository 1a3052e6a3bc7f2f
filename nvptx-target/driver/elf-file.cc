// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/driver/elf-file.h"

#include <ar.h>
#include <libelf.h>

#include <cerrno>
#include <cstdio>
#include <deque>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "nvptx-target/driver/files.h"

namespace gangway::driver {
namespace {

class ElfFile {
 public:
  ElfFile(const std::string& path, Elf_Cmd command)
      : path_(path), file_(std::fopen(path.c_str(), command == ELF_C_RDWR ? "r+" : "r"), fclose) {
    if (!file_) throw std::system_error(errno, std::generic_category(), path);
    elf_version(EV_CURRENT);
    whole_.reset(checked(elf_begin(fileno(file_.get()), command, nullptr)));
  }

  // `offset` is that of the member's contents.
  void select_member(std::size_t offset) {
    checked(elf_rand(whole_.get(), offset - sizeof(ar_hdr)));
    member_.reset(checked(elf_begin(fileno(file_.get()), ELF_C_READ_MMAP, whole_.get())));
  }

  [[nodiscard]] Elf* elf() const { return (member_ ? member_ : whole_).get(); }

  [[nodiscard]] Elf64_Shdr& header(Elf_Scn* section) const {
    return *checked(elf64_getshdr(section));
  }

  [[nodiscard]] std::size_t names_index() const {
    std::size_t index = 0;
    checked(elf_getshdrstrndx(elf(), &index) == 0);
    return index;
  }

  [[nodiscard]] std::multimap<std::string, Elf_Scn*> sections() const {
    std::multimap<std::string, Elf_Scn*> found;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf(), section)) != nullptr;) {
      found.emplace(checked(elf_strptr(elf(), names_index(), header(section).sh_name)), section);
    }
    return found;
  }

  // Returns the offset of the new bytes in the section.
  std::size_t append(Elf_Scn* section, const std::string& bytes) {
    Elf_Data& data = *checked(elf_newdata(section));
    data.d_buf = appended_.emplace_back(bytes).data();
    data.d_size = bytes.size();
    data.d_align = 1;
    header(section).sh_size += bytes.size();
    return header(section).sh_size - bytes.size();
  }

  Elf_Scn* add_excluded_section(const std::string& name) {
    Elf_Scn* section = checked(elf_newscn(elf()));
    header(section).sh_name = append(elf_getscn(elf(), names_index()), name + '\0');
    header(section).sh_type = SHT_PROGBITS;
    header(section).sh_flags = SHF_EXCLUDE;
    return section;
  }

  void save() { checked(elf_update(elf(), ELF_C_WRITE) >= 0); }

  template <typename T>
  T checked(T result) const {
    if (!result) throw std::runtime_error(path_ + ": " + elf_errmsg(-1));
    return result;
  }

 private:
  using Handle = std::unique_ptr<Elf, int (*)(Elf*)>;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::deque<std::string> appended_;
  Handle whole_{nullptr, elf_end};
  Handle member_{nullptr, elf_end};
};

}  // namespace

Sections read_excluded_sections(const std::string& object) {
  const std::size_t at = std::filesystem::exists(object) ? std::string::npos : object.rfind("@0x");
  ElfFile file(object.substr(0, at), ELF_C_READ_MMAP);
  if (at != std::string::npos) file.select_member(std::stoull(object.substr(at + 1), nullptr, 16));

  Sections contents;
  for (const auto& [name, section] : file.sections()) {
    if ((file.header(section).sh_flags & SHF_EXCLUDE) == 0) continue;
    const Elf_Data& data = *file.checked(elf_rawdata(section, nullptr));
    contents[name].append(static_cast<const char*>(data.d_buf), data.d_size);
  }
  return contents;
}

void write_object(const std::filesystem::path& model, const Sections& additions,
                  const std::filesystem::path& output) {
  write_file(output, read_file(model));
  ElfFile file(output, ELF_C_RDWR);
  const auto sections = file.sections();
  // New contents move the sections after them, which libelf must therefore hold in memory.
  for (const auto& [name, section] : sections) elf_getdata(section, nullptr);
  elf_flagelf(file.elf(), ELF_C_SET, ELF_F_DIRTY);
  for (const auto& [name, bytes] : additions) {
    const auto found = sections.find(name);
    file.append(found != sections.end() ? found->second : file.add_excluded_section(name), bytes);
  }
  file.save();
}

}  // namespace gangway::driver
