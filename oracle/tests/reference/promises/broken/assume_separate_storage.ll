; rejected: separate_storage
; promise: ["separate_storage"(ptr %p, ptr @g)]
; run: @f(@g+4)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@h = global i32 0

define i8 @f(ptr %p) {
  call void @llvm.assume(i1 true) ["separate_storage"(ptr %p, ptr @g)]
  ret i8 7
}
