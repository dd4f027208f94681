#include "oracle/engines/plugin/module_view.h"

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/text/syntax.h"

#include <llvm/Support/StringSaver.h>

#include <string>
#include <utility>
#include <vector>

namespace lockstep::oracle {
namespace {

lockstep_type typeView(Type type) {
  uint8_t kind = LOCKSTEP_VOID;
  if (type.isValue()) {
    const uint8_t number = type.isFloat() ? LOCKSTEP_FLOAT : LOCKSTEP_INTEGER;
    kind = type.isPointer() ? uint8_t{LOCKSTEP_POINTER} : number;
  }
  return {kind, static_cast<uint8_t>(type.bits()),
          static_cast<uint8_t>(type.isVector() ? type.lanes() : 0)};
}

class Viewer {
public:
  Viewer(const Module &module, const SymbolResolver &resolve, llvm::BumpPtrAllocator &arena)
      : module_(module), resolve_(resolve), arena_(arena), words_(arena) {}

  const lockstep_module &view() {
    const auto *functions = listOf(module_.functionCount(),
                                   [&](uint32_t index) { return function(FunctionId{index}); });
    const auto *globals = listOf(module_.globalCount(), [&](uint32_t index) {
      return global(module_.global(GlobalId{index}));
    });
    return *keep(lockstep_module{functions, module_.functionCount(), globals, module_.globalCount(),
                                 module_.pinnedRegisters()});
  }

private:
  template <typename T> T *keep(const T &item) { return new (arena_.Allocate<T>()) T(item); }

  template <typename Make> auto listOf(size_t count, Make make) -> const decltype(make(0U)) * {
    auto *list = arena_.Allocate<decltype(make(0U))>(count);
    for (uint32_t index = 0; index < count; ++index) {
      list[index] = make(index);
    }
    return list;
  }

  const char *word(std::string_view text) { return words_.save(llvm::StringRef(text)).data(); }

  const lockstep_param *const *params(const std::vector<Param> &list) {
    return listOf(list.size(), [&](uint32_t index) -> const lockstep_param * {
      const Param &param = list[index];
      return keep(lockstep_param{
          typeView(param.type), word(ir::kExtensionWords[std::to_underlying(param.extension)]),
          word(ir::kPassingWords[std::to_underlying(param.passing)]), param.size, param.alignment});
    });
  }

  const lockstep_signature *signature(SignatureId id) {
    const Signature &source = module_.signature(id);
    return keep(lockstep_signature{params(source.results), source.results.size(),
                                   params(source.params), source.params.size(), source.variadic});
  }

  const lockstep_global *global(const Global &source) {
    const auto *relocations =
        listOf(source.relocations.size(), [&](uint32_t index) -> const lockstep_relocation * {
          const auto &[position, target] = source.relocations[index];
          return keep(lockstep_relocation{
              position, !target.global, target.global ? target.global.index : target.function.index,
              target.offset});
        });
    return keep(lockstep_global{
        source.name.c_str(), word(ir::kLinkageWords[std::to_underlying(source.linkage)]),
        source.dsoLocal, source.constant, source.alignment, source.bytes.data(),
        source.bytes.size(), relocations, source.relocations.size()});
  }

  const lockstep_function *function(FunctionId id) {
    const Function &source = module_.function(id);
    const ir::Body &body = module_.body(id);
    const ir::Cfg cfg(body);
    // Made before they are filled, as a phi points to values that come later.
    values_ = arena_.Allocate<lockstep_value>(body.valueCount());
    const auto *blocks = listOf(cfg.definitionOrder().size(), [&](uint32_t index) {
      return block(body, cfg, cfg.definitionOrder()[index]);
    });
    void *host = module_.isDefined(id) || !resolve_ ? nullptr : resolve_(source.name);
    return keep(lockstep_function{source.name.c_str(), signature(source.signature),
                                  word(ir::kLinkageWords[std::to_underlying(source.linkage)]),
                                  source.dsoLocal, source.noInline, blocks,
                                  cfg.definitionOrder().size(), body.valueCount(), host});
  }

  const lockstep_block *block(const ir::Body &body, const ir::Cfg &cfg, Block source) {
    std::vector<const lockstep_value *> instructions;
    for (const Value value : body.instructions(source)) {
      instructions.push_back(fill(body, cfg, value));
      if (const Value second = body.second(value)) {
        fill(body, cfg, second);
      }
    }
    return keep(lockstep_block{
        listOf(instructions.size(), [&](uint32_t index) { return instructions[index]; }),
        instructions.size()});
  }

  const lockstep_value *fill(const ir::Body &body, const ir::Cfg &cfg, Value value) {
    const auto operand = [&](uint32_t index) -> const lockstep_value * {
      const Value used = body.operand(value, index);
      return body.isLeaf(body.definition(used)) ? fill(body, cfg, used) : values_ + used.index;
    };
    const std::span<const Block> targets = body.targets(value);
    const Details &details = body.details(value);
    lockstep_value &view = values_[value.index];
    view = {.op = word(ir::nameOf(body.op(value))),
            .index = value.index,
            .type = typeView(body.type(value)),
            .second = body.second(value) ? values_ + body.second(value).index : nullptr,
            .operands = listOf(body.operands(value).size(), operand),
            .operand_count = body.operands(value).size(),
            .targets =
                listOf(targets.size(), [&](uint32_t index) { return cfg.rank(targets[index]); }),
            .target_count = targets.size(),
            .flags = flags(details),
            .variant = variant(details),
            .ordering = word(ir::nameOf(details.ordering)),
            .failure_ordering = word(ir::nameOf(details.failureOrdering)),
            .alignment = details.alignment,
            .immediate = details.immediate,
            .memory_type = typeView(details.memoryType)};
    if (body.op(value) == Op::Call) {
      view.signature = signature(SignatureId{std::exchange(view.immediate, 0)});
    } else if (body.op(value) == Op::BlockAddress) {
      view.immediate = cfg.rank(Block{details.immediate});
    } else if (body.isConstant(value)) {
      view.immediate = 0;
      view.constant = listOf(2 * body.lanes(value).size(), [&](uint32_t index) {
        return static_cast<uint64_t>(body.lanes(value)[index / 2] >> (index % 2 * kI64.bits()));
      });
    }
    return &view;
  }

  const char *flags(const Details &details) {
    std::string text;
    for (const Flags flag : ir::singleFlags()) {
      if (details.has(flag)) {
        text.append(text.empty() ? "" : " ").append(ir::nameOfFlag(flag));
      }
    }
    return word(text);
  }

  /// No op has more than one of these.
  const char *variant(const Details &details) {
    return word(std::string(ir::nameOf(details.predicate))
                    .append(ir::nameOf(details.rmw))
                    .append(ir::kTailWords[std::to_underlying(details.tail)]));
  }

  const Module &module_;
  const SymbolResolver &resolve_;
  llvm::BumpPtrAllocator &arena_;
  llvm::UniqueStringSaver words_;
  /// Of the function in hand.
  lockstep_value *values_ = nullptr;
};

} // namespace

const lockstep_module &viewOf(const Module &module, const SymbolResolver &resolve,
                              llvm::BumpPtrAllocator &arena) {
  return Viewer(module, resolve, arena).view();
}

} // namespace lockstep::oracle
