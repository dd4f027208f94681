; lockstep 1
; language: llvm
; The slot of a vector.compress is less aligned than its loads say, and they become an ldm.
; known: llvm-22:O2,noopt,target=armv7
; versions: 22
; fails: run-crash
; blame: arm-ldst-opt
; cause: the slot of a compress is not aligned
; run: @f(<0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>, <0, 0>, <0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>, <0, 0>) == <0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide3 = dso_local global <2 x i8> zeroinitializer, align 16

define dso_local <64 x i8> @f(<64 x i8> %.splatinsert11, <2 x i8> %.splatinsert1, <64 x i1> %0, <2 x i1> %1) {
  %3 = call <2 x i8> @llvm.experimental.vector.compress.v2i8(<2 x i8> zeroinitializer, <2 x i1> %1, <2 x i8> %.splatinsert1)
  store <2 x i8> %3, ptr @wide3, align 16
  %4 = call <64 x i8> @llvm.experimental.vector.compress.v64i8(<64 x i8> zeroinitializer, <64 x i1> %0, <64 x i8> %.splatinsert11)
  ret <64 x i8> %4
}

declare <2 x i8> @llvm.experimental.vector.compress.v2i8(<2 x i8>, <2 x i1>, <2 x i8>) #0

declare <64 x i8> @llvm.experimental.vector.compress.v64i8(<64 x i8>, <64 x i1>, <64 x i8>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
