#include "fuzz/guided/kept_corpus.h"

#include "backend/ir/try.h"
#include "fuzz/guided/leads.h"
#include "fuzz/store/files.h"
#include "oracle/machine/coverage/corpus_entry.h"
#include "oracle/system/files.h"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

oracle::CorpusEntry readEntry(const fs::path &path) {
  return oracle::CorpusEntry::parse(oracle::readFile(path).value_or(""));
}

} // namespace

std::vector<EarlierCase> readKeptCorpus(const fs::path &folder, const oracle::BlockMap &map) {
  std::vector<EarlierCase> cases;
  for (const fs::path &path : findCaseFiles(folder).value_or(std::vector<fs::path>())) {
    oracle::CorpusEntry entry = readEntry(path);
    EarlierCase &earlier = cases.emplace_back(path, countInstructions(entry.caseText));
    for (const oracle::IndexedFile &file : map.files()) {
      for (const uint32_t block : entry.blocks[file.index.id]) {
        if (block < file.index.heads.size()) {
          earlier.blocks.push_back(file.firstBlock + block);
        }
      }
    }
  }
  return cases;
}

Result<fs::path> keepInCorpus(const fs::path &folder, const oracle::BlockMap &map,
                              const oracle::Reach &reach, OutFolder &out) {
  fs::path path = folder / (oracle::shortHash(reach.text) + (reach.isLlvm ? ".ll" : ".lir"));
  // It may be there for other blocks.
  oracle::CorpusEntry entry{reach.text, readEntry(path).blocks};
  for (const oracle::BlockNumber block : reach.fresh) {
    const oracle::IndexedFile &file = map.files()[map.fileOf(block)];
    entry.blocks[file.index.id].push_back(block - file.firstBlock);
  }
  // If it cannot be made, writing the file says why.
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  LOCKSTEP_TRY(out.put(path, entry.format()));
  return path;
}

} // namespace lockstep::fuzz
