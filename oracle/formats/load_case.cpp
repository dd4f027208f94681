#include "oracle/formats/load_case.h"

#include "backend/ir/try.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kMebibyteShift = 20;

fs::path extensionOf(const fs::path &path) {
  return llvm::StringRef(path.extension().native()).lower();
}

Result<void> checkIsCaseFile(const fs::path &path, std::span<const FrontEnd> frontEnds) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) {
    return fail("cannot be read: " + error.message());
  }
  if (!fs::is_regular_file(status)) {
    return fail(fs::is_directory(status) ? "is a folder, not a case file"
                                         : "is not a regular file");
  }
  if (!hasCaseExtension(path, frontEnds)) {
    std::string others;
    for (const FrontEnd &frontEnd : frontEnds) {
      others += fmt::format("{}, ", frontEnd.extension);
    }
    return fail(
        fmt::format("unknown kind of file: the name must end in {}.lir, .ll or .bc", others));
  }
  if (const uintmax_t size = fs::file_size(path, error); !error && size > kMaxCaseFileSize) {
    return fail(fmt::format("has {} bytes, and the limit for a case is {} MiB", size,
                            kMaxCaseFileSize >> kMebibyteShift));
  }
  return {};
}

Result<Case> loadLlvm(std::string_view contents, Calls calls) {
  Case subject = LOCKSTEP_TRY(parseLlvmCase(contents, calls));
  if (!subject.calls.empty() && subject.module.findGlobal("llvm.global_ctors")) {
    return fail("@llvm.global_ctors is not supported: every call starts from the globals as they "
                "are written");
  }
  return subject;
}

Result<Case> parseContents(const fs::path &extension, llvm::StringRef contents,
                           std::span<const FrontEnd> frontEnds, Calls calls) {
  if (extension == ".bc") {
    return loadLlvm(contents, calls);
  }
  if (llvm::hasUTF16ByteOrderMark({contents.data(), contents.size()})) {
    return fail("is UTF-16 text: save it as UTF-8");
  }
  if (contents.contains('\0')) {
    return fail("holds zero bytes, so it is binary or UTF-16, not UTF-8 text");
  }
  contents.consume_front("\xEF\xBB\xBF");
  if (extension == ".ll") {
    return loadLlvm(contents, calls);
  }
  const auto frontEnd = std::ranges::find(frontEnds, extension.native(), &FrontEnd::extension);
  return frontEnd == frontEnds.end() ? parseCase(contents, calls) : frontEnd->parse(contents);
}

} // namespace

bool isLlvmFile(const fs::path &path) {
  return extensionOf(path) == ".ll" || extensionOf(path) == ".bc";
}

bool hasCaseExtension(const fs::path &path, std::span<const FrontEnd> frontEnds) {
  const fs::path extension = extensionOf(path);
  return extension == ".lir" || isLlvmFile(path) ||
         std::ranges::count(frontEnds, extension.native(), &FrontEnd::extension) != 0;
}

Result<Case> loadCase(const fs::path &path, std::span<const FrontEnd> frontEnds, Calls calls) {
  LOCKSTEP_TRY(checkIsCaseFile(path, frontEnds));
  const auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) {
    return fail("cannot be read: " + buffer.getError().message());
  }
  Case subject =
      LOCKSTEP_TRY(parseContents(extensionOf(path), (*buffer)->getBuffer(), frontEnds, calls));
  if (!subject.llvm) {
    LOCKSTEP_TRY(checkDeclarations(subject.module));
  }
  return subject;
}

} // namespace lockstep::oracle
