; rejected: assumes
; promise: call void @llvm.assume(i1 %c)
; run: @f(0)
define i8 @f(i1 %c) {
  call void @llvm.assume(i1 %c)
  ret i8 7
}
