#pragma once

#include "oracle/worker/case_source.h"

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct CaseFile {
  /// Where the calls come from if it states none.
  enum class Inputs : uint8_t {
    Stated,      ///< that is an error
    Chosen,      ///< unless it has a `@main()`, which is then meant to be what runs
    AlwaysChosen ///< it is a seed, in which any function is welcome
  };

  std::string path;
  /// Its text, if it was read beforehand because the file may go away.
  std::optional<std::string> text;
  Inputs inputs = Inputs::Stated;
  /// If not empty, the case is only these functions of an LLVM file, on inputs that are chosen.
  std::vector<std::string> functions;
};

/// Makes each function of an LLVM file that states no call a case of its own, so that one which
/// cannot run takes no other with it. Up to `together` that take no pointer share a case, which
/// saves starting a compiler for each. The process must have one thread.
std::vector<CaseFile> splitIntoFunctions(const std::vector<CaseFile> &files, size_t together = 1);

/// Cases that people wrote or kept, in which a stated call that is not defined is an error.
class FileSource final : public oracle::CaseSource {
public:
  using Annotator = std::function<std::string(const oracle::Case &, const oracle::Answers &)>;

  /// `annotate` makes the note of each case that states its calls.
  explicit FileSource(std::vector<CaseFile> files, Annotator annotate = {})
      : files_(std::move(files)), annotate_(std::move(annotate)) {}

  /// The targets other than the host that a file with no target of its own may be meant for.
  void readFor(std::vector<oracle::Destination> destinations) {
    destinations_ = std::move(destinations);
  }

  std::optional<uint64_t> size() const override { return files_.size(); }
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  Result<oracle::SourcedCase> makeFromFunctions(const CaseFile &file) const;

  std::vector<CaseFile> files_;
  Annotator annotate_;
  std::vector<oracle::Destination> destinations_;
  /// The file that functions were last cut out of.
  mutable std::mutex mutex_;
  mutable std::string lastPath_;
  mutable oracle::Case last_;
};

} // namespace lockstep::fuzz
