#include "functions.h"

#include <algorithm>
#include <map>
#include <string_view>

// Each value is a local variable, which GCC turns back into SSA.
namespace gccjit_plugin {
namespace {

struct Symbols {
  const lockstep_module &module;
  std::span<uint8_t *const> globals;
  /// Null for a declaration.
  std::vector<gcc_jit_function *> functions;
  /// A second result is returned in a variable, of which there is one for each type.
  std::map<gcc_jit_type *, gcc_jit_lvalue *> secondResults;
};

gcc_jit_type *resultType(const Terms &terms, const lockstep_signature &signature) {
  return terms.typeOf(signature.result_count == 0 ? lockstep_type{} : signature.results[0]->type);
}

std::vector<gcc_jit_type *> parameterTypes(const Terms &terms,
                                           const lockstep_signature &signature) {
  std::vector<gcc_jit_type *> types;
  for (const lockstep_param *param : std::span(signature.params, signature.param_count)) {
    if (std::string_view(param->passing) == "byval") {
      throw Unsupported("byval");
    }
    types.push_back(terms.typeOf(param->type));
  }
  return types;
}

class BodyWriter {
public:
  BodyWriter(const Terms &terms, Symbols &symbols, size_t index)
      : terms_(terms), symbols_(symbols), source_(*symbols.module.functions[index]),
        function_(symbols.functions[index]), locals_(source_.value_count),
        incoming_(source_.value_count) {}

  void write() {
    blocks_.resize(source_.block_count);
    std::ranges::generate(blocks_, [&] { return newBlock(); });
    for (current_ = 0; current_ < source_.block_count; ++current_) {
      block_ = blocks_[current_];
      for (const lockstep_value *instruction : instructionsOf(current_)) {
        write(*instruction);
      }
    }
  }

private:
  std::span<const lockstep_value *const> instructionsOf(size_t block) const {
    return {source_.blocks[block]->instructions, source_.blocks[block]->instruction_count};
  }
  gcc_jit_block *newBlock() { return gcc_jit_function_new_block(function_, nullptr); }
  gcc_jit_lvalue *newLocal(gcc_jit_type *type) {
    return gcc_jit_function_new_local(function_, nullptr, type, "v");
  }

  gcc_jit_lvalue *localIn(std::vector<gcc_jit_lvalue *> &locals, const lockstep_value &value) {
    gcc_jit_lvalue *&local = locals[value.index];
    if (local == nullptr) {
      local = newLocal(terms_.typeOf(value.type));
    }
    return local;
  }

  void assign(gcc_jit_lvalue *local, Term term) {
    gcc_jit_block_add_assignment(block_, nullptr, local, term);
  }
  void define(const lockstep_value &value, Term term) { assign(localIn(locals_, value), term); }
  Term address(const void *pointer) const {
    return terms_.constant(kWord, reinterpret_cast<uint64_t>(pointer));
  }
  Term asWord(Term pointer) const { return terms_.bitcast(pointer, terms_.typeOf(kWord)); }
  Term asPointer(Term word) const {
    return terms_.bitcast(word, terms_.builtInType(GCC_JIT_TYPE_VOID_PTR));
  }

  Term termOf(const lockstep_value &value) {
    const std::string_view op = value.op;
    if (op == "constant") {
      return terms_.constant(value.type, value.constant[0], value.constant[1]);
    }
    if (op == "poison" || op == "undef") {
      return terms_.constant(value.type, 0);
    }
    if (op == "argument") {
      return gcc_jit_param_as_rvalue(
          gcc_jit_function_get_param(function_, static_cast<int>(value.immediate)));
    }
    if (op == "globaladdress") {
      return address(symbols_.globals[value.immediate]);
    }
    if (op == "functionaddress") {
      gcc_jit_function *defined = symbols_.functions[value.immediate];
      return defined != nullptr ? asWord(gcc_jit_function_get_address(defined, nullptr))
                                : address(symbols_.module.functions[value.immediate]->host_address);
    }
    if (op == "blockaddress") {
      throw Unsupported("blockaddress");
    }
    return gcc_jit_lvalue_as_rvalue(localIn(locals_, value));
  }

  void write(const lockstep_value &instruction) {
    const std::string_view op = instruction.op;
    if (op == "phi") {
      define(instruction, gcc_jit_lvalue_as_rvalue(localIn(incoming_, instruction)));
      return;
    }
    std::vector<Term> operands;
    for (const lockstep_value *operand :
         std::span(instruction.operands, instruction.operand_count)) {
      operands.push_back(termOf(*operand));
    }
    if (&instruction == instructionsOf(current_).back()) {
      writeTerminator(instruction, operands);
    } else if (op == "call") {
      writeCall(instruction, operands);
    } else if (op == "select") {
      writeSelect(instruction, operands);
    } else if (!writeMemoryOp(instruction, operands)) {
      const Computed computed = compute(terms_, instruction, operands);
      define(instruction, computed.first);
      if (instruction.second != nullptr) {
        define(*instruction.second, computed.second);
      }
    }
  }

  /// Goes on in a new block where `x` is not `constant`.
  void branchIfEqual(Term x, Term constant, gcc_jit_block *target) {
    gcc_jit_block *otherwise = newBlock();
    gcc_jit_block_end_with_conditional(
        block_, nullptr, terms_.compare(GCC_JIT_COMPARISON_EQ, x, constant), target, otherwise);
    block_ = otherwise;
  }

  void writeSelect(const lockstep_value &select, const std::vector<Term> &operands) {
    gcc_jit_block *merge = newBlock();
    define(select, operands[2]);
    branchIfEqual(operands[0], terms_.constant(kBit, 0), merge);
    define(select, operands[1]);
    gcc_jit_block_end_with_jump(block_, nullptr, merge);
    block_ = merge;
  }

  void callBuiltIn(const std::string &name, std::vector<Term> arguments) {
    gcc_jit_block_add_eval(block_, nullptr, terms_.callBuiltIn(name, std::move(arguments)));
  }

  /// Loads and stores are copies of bytes, which suits every size and alignment.
  bool writeMemoryOp(const lockstep_value &instruction, const std::vector<Term> &operands) {
    const std::string op = instruction.op;
    const auto sizeOf = [&](lockstep_type type) {
      return terms_.constant(kWord, (type.bits + 8U - 1) / 8);
    };
    if (op == "slot") {
      const auto size = static_cast<int>(std::max(instruction.immediate, 1U));
      gcc_jit_lvalue *bytes = newLocal(gcc_jit_context_new_array_type(
          terms_.context, nullptr, terms_.builtInType(GCC_JIT_TYPE_CHAR), size));
      gcc_jit_lvalue_set_alignment(bytes, instruction.alignment);
      define(instruction, asWord(gcc_jit_lvalue_get_address(bytes, nullptr)));
    } else if (op == "ptradd") {
      const Term index =
          terms_.wrap(terms_.withSign(operands[1], instruction.operands[1]->type), kWord);
      const Term offset = terms_.binary(GCC_JIT_BINARY_OP_MULT, index,
                                        terms_.constant(kWord, instruction.immediate));
      define(instruction, terms_.binary(GCC_JIT_BINARY_OP_PLUS, operands[0], offset));
    } else if (op == "load") {
      define(instruction, terms_.constant(instruction.type, 0));
      callBuiltIn("memcpy", {gcc_jit_lvalue_get_address(localIn(locals_, instruction), nullptr),
                             asPointer(operands[0]), sizeOf(instruction.type)});
      if (instruction.type.kind == LOCKSTEP_INTEGER) {
        define(instruction, terms_.wrap(termOf(instruction), instruction.type));
      }
    } else if (op == "store" || op == "store.trunc") {
      gcc_jit_lvalue *copy = newLocal(gcc_jit_rvalue_get_type(operands[0]));
      assign(copy, operands[0]);
      callBuiltIn("memcpy", {asPointer(operands[1]), gcc_jit_lvalue_get_address(copy, nullptr),
                             sizeOf(op == "store" ? instruction.operands[0]->type
                                                  : instruction.memory_type)});
    } else if (op == "memcpy" || op == "memmove") {
      callBuiltIn("memmove", {asPointer(operands[0]), asPointer(operands[1]), operands[2]});
    } else if (op == "memset") {
      callBuiltIn(op, {asPointer(operands[0]), operands[1], operands[2]});
    } else {
      return op.starts_with("lifetime.");
    }
    return true;
  }

  gcc_jit_lvalue *secondResult(lockstep_type type) {
    gcc_jit_lvalue *&variable = symbols_.secondResults[terms_.typeOf(type)];
    if (variable == nullptr) {
      const std::string name = "second_result_" + std::to_string(symbols_.secondResults.size());
      variable = gcc_jit_context_new_global(terms_.context, nullptr, GCC_JIT_GLOBAL_INTERNAL,
                                            terms_.typeOf(type), name.c_str());
    }
    return variable;
  }

  void writeCall(const lockstep_value &call, std::vector<Term> &operands) {
    if (std::string_view(call.variant) == "musttail") {
      throw Unsupported("musttail");
    }
    std::vector<gcc_jit_type *> types = parameterTypes(terms_, *call.signature);
    gcc_jit_type *pointerType = gcc_jit_context_new_function_ptr_type(
        terms_.context, nullptr, resultType(terms_, *call.signature),
        static_cast<int>(types.size()), types.data(), call.signature->variadic);
    const Term result = gcc_jit_context_new_call_through_ptr(
        terms_.context, nullptr, terms_.bitcast(operands[0], pointerType),
        static_cast<int>(operands.size() - 1), operands.data() + 1);
    if (call.type.kind == LOCKSTEP_VOID) {
      gcc_jit_block_add_eval(block_, nullptr, result);
    } else {
      define(call, result);
    }
    if (call.second != nullptr) {
      define(*call.second, gcc_jit_lvalue_as_rvalue(secondResult(call.second->type)));
    }
  }

  /// A phi reads a second local of its own, so phis that feed each other do not clash.
  void feedPhis(uint32_t target) {
    for (const lockstep_value *phi : instructionsOf(target)) {
      if (std::string_view(phi->op) != "phi") {
        return;
      }
      const uint32_t *from = std::find(phi->targets, phi->targets + phi->target_count, current_);
      assign(localIn(incoming_, *phi), termOf(*phi->operands[from - phi->targets]));
    }
  }

  void writeTerminator(const lockstep_value &terminator, const std::vector<Term> &operands) {
    const std::string_view op = terminator.op;
    const std::span targets(terminator.targets, terminator.target_count);
    std::ranges::for_each(targets, [&](uint32_t target) { feedPhis(target); });
    if (op == "indirectbr") {
      throw Unsupported("indirectbr");
    }
    if (op == "ret" && operands.size() == 2) {
      assign(secondResult(terminator.operands[1]->type), operands[1]);
    }
    if (op == "ret") {
      operands.empty() ? gcc_jit_block_end_with_void_return(block_, nullptr)
                       : gcc_jit_block_end_with_return(block_, nullptr, operands[0]);
      return;
    }
    if (op == "br.if") {
      branchIfEqual(operands[0], terms_.constant(kBit, 0), blocks_[targets[1]]);
    }
    for (size_t index = 1; op == "switch" && index < targets.size(); ++index) {
      branchIfEqual(operands[0], operands[index], blocks_[targets[index]]);
    }
    // `unreachable` has no target, and never runs.
    gcc_jit_block_end_with_jump(block_, nullptr, targets.empty() ? block_ : blocks_[targets[0]]);
  }

  const Terms &terms_;
  Symbols &symbols_;
  const lockstep_function &source_;
  gcc_jit_function *function_;
  std::vector<gcc_jit_block *> blocks_;
  std::vector<gcc_jit_lvalue *> locals_;
  std::vector<gcc_jit_lvalue *> incoming_;
  size_t current_ = 0;
  gcc_jit_block *block_ = nullptr;
};

gcc_jit_function *declare(const Terms &terms, const lockstep_signature &signature, size_t index) {
  std::vector<gcc_jit_param *> parameters;
  for (gcc_jit_type *type : parameterTypes(terms, signature)) {
    parameters.push_back(gcc_jit_context_new_param(terms.context, nullptr, type, "p"));
  }
  return gcc_jit_context_new_function(terms.context, nullptr, GCC_JIT_FUNCTION_EXPORTED,
                                      resultType(terms, signature), symbolOf(index).c_str(),
                                      static_cast<int>(parameters.size()), parameters.data(),
                                      signature.variadic);
}

} // namespace

std::string symbolOf(size_t function) { return "lockstep_function_" + std::to_string(function); }

void addFunctions(const Terms &terms, const lockstep_module &module,
                  std::span<uint8_t *const> globals) {
  Symbols symbols{module, globals, std::vector<gcc_jit_function *>(module.function_count)};
  for (size_t index = 0; index < module.function_count; ++index) {
    if (module.functions[index]->block_count != 0) {
      symbols.functions[index] = declare(terms, *module.functions[index]->signature, index);
    }
  }
  for (size_t index = 0; index < module.function_count; ++index) {
    if (symbols.functions[index] != nullptr) {
      BodyWriter(terms, symbols, index).write();
    }
  }
}

} // namespace gccjit_plugin
