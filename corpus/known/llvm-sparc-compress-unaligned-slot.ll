; lockstep 1
; language: llvm
; The slot of a `vector.compress` is less aligned than its stores.
; known: llvm-22:O2,target=sparcv9
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: the slot of a compress is not aligned
; run: @f(0, <0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide34 = dso_local global <64 x i8> zeroinitializer, align 16

define dso_local void @f(i8 %0, <64 x i1> %1) {
  %3 = alloca [4 x i8], align 4
  %4 = call <64 x i8> @llvm.experimental.vector.compress.v64i8(<64 x i8> zeroinitializer, <64 x i1> %1, <64 x i8> zeroinitializer)
  store <64 x i8> %4, ptr @wide34, align 16
  store volatile i8 %0, ptr %3, align 4
  ret void
}

declare <64 x i8> @llvm.experimental.vector.compress.v64i8(<64 x i8>, <64 x i1>, <64 x i8>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
