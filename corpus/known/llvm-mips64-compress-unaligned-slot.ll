; lockstep 1
; language: llvm
; The slot of a `vector.compress` is less aligned than its stores.
; known: llvm-22:O2,target=mips64el
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: the slot of a compress is not aligned
; run: @f(0, <0, 0, 0, 0, 0, 0, 0, 0>, <0, 0, 0, 0, 0, 0, 0, 0>) == <0, 0, 0, 0, 0, 0, 0, 0>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <8 x i32> @f(i32 %0, <8 x i32> %1, <8 x i1> %2) {
  %4 = alloca [4 x i8], align 4
  store volatile i32 %0, ptr %4, align 4
  %5 = call <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32> %1, <8 x i1> %2, <8 x i32> zeroinitializer)
  ret <8 x i32> %5
}

declare <8 x i32> @llvm.experimental.vector.compress.v8i32(<8 x i32>, <8 x i1>, <8 x i32>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
