#include "call.h"

#include <cstdio>

namespace millrace::entry {

Status read_exec(const millrace_exec* given, millrace_exec& exec) {
  MILLRACE_TRY(read_struct("exec", given, exec, kExecFieldEnds));
  return exec.threads >= 0 ? Status{}
                           : invalid("exec.threads must be 0 or more, got ", exec.threads);
}

int32_t report(const char* op, Code code, std::string_view message,
               const millrace_exec& exec) noexcept {
  if (exec.message != nullptr && exec.message_bytes > 0) {
    if (code == Code::kSuccess) {
      exec.message[0] = '\0';
    } else {
      static_cast<void>(std::snprintf(exec.message, exec.message_bytes, "%s: %.*s", op,
                                      static_cast<int>(message.size()), message.data()));
    }
  }
  return static_cast<int32_t>(code);
}

bool has_elements_to_write(Operands operands) {
  return std::ranges::any_of(operands, [](const Operand& operand) {
    return operand.present() && operand.parameter->is_written && !operand.view->empty();
  });
}

}  // namespace millrace::entry
