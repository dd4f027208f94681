#include "oracle/case/source_lines.h"

#include <llvm/AsmParser/LLLexer.h>
#include <llvm/IR/InstIterator.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

// LLVM's parser records places only from release 22 on, so they are found with its lexer.
namespace lockstep::oracle {
namespace {

namespace tokens = llvm::lltok;

struct FunctionLines {
  uint32_t heading = 0;
  std::vector<uint32_t> instructions;
};

/// One for each instruction. A constant expression has an opcode too, but none of these.
bool marksInstruction(tokens::Kind previous, tokens::Kind token) {
  switch (token) {
  case tokens::equal:
    return previous == tokens::LocalVar || previous == tokens::LocalVarID;
  case tokens::kw_call:
  case tokens::kw_callbr:
  case tokens::kw_invoke:
    return previous != tokens::equal;
  case tokens::kw_br:
  case tokens::kw_fence:
  case tokens::kw_indirectbr:
  case tokens::kw_resume:
  case tokens::kw_ret:
  case tokens::kw_store:
  case tokens::kw_switch:
  case tokens::kw_unreachable:
    return true;
  default:
    return false;
  }
}

bool isTailKind(tokens::Kind token) {
  return token == tokens::kw_tail || token == tokens::kw_musttail || token == tokens::kw_notail;
}

/// A named type starts as an instruction does, and a call for the debugger is parsed into none.
bool wasNoInstruction(const llvm::LLLexer &lexer) {
  return lexer.getKind() == tokens::kw_type ||
         (lexer.getKind() == tokens::GlobalVar && lexer.getStrVal().starts_with("llvm.dbg."));
}

/// By name. Functions that have none share the empty one, in the order of the text.
using FunctionsByName = std::multimap<std::string, FunctionLines>;

FunctionsByName scan(llvm::SourceMgr &files, llvm::LLVMContext &context) {
  llvm::SMDiagnostic unused;
  llvm::LLLexer lexer(files.getMemoryBuffer(files.getMainFileID())->getBuffer(), files, unused,
                      context);
  FunctionsByName functions;
  FunctionLines preamble;
  FunctionLines *current = &preamble;
  uint32_t awaitsName = 0;
  tokens::Kind previous = tokens::Eof;
  for (auto token = lexer.Lex(); token != tokens::Eof && token != tokens::Error;
       token = lexer.Lex()) {
    if (token == tokens::kw_define || token == tokens::kw_declare) {
      awaitsName = files.FindLineNumber(lexer.getLoc());
    } else if (awaitsName != 0 && (token == tokens::GlobalVar || token == tokens::GlobalID)) {
      const std::string name = token == tokens::GlobalVar ? lexer.getStrVal() : "";
      current = &functions.emplace(name, FunctionLines{std::exchange(awaitsName, 0)})->second;
    } else if (marksInstruction(previous, token)) {
      current->instructions.push_back(files.FindLineNumber(lexer.getLoc()));
    } else if (wasNoInstruction(lexer) && !current->instructions.empty()) {
      current->instructions.pop_back();
    }
    previous = isTailKind(token) ? previous : token;
  }
  return functions;
}

} // namespace

SourceLines findSourceLines(llvm::SourceMgr &files, const llvm::Module &module) {
  FunctionsByName functions = scan(files, module.getContext());
  SourceLines lines;
  for (const llvm::Function &function : module) {
    const auto [first, end] = functions.equal_range(function.getName().str());
    if (first == end) {
      continue;
    }
    const FunctionLines found = std::move(functions.extract(first).mapped());
    lines[&function] = found.heading;
    const bool isAsWritten = found.instructions.size() == function.getInstructionCount();
    size_t position = 0;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      lines[&instruction] = isAsWritten ? found.instructions[position++] : found.heading;
    }
  }
  return lines;
}

} // namespace lockstep::oracle
