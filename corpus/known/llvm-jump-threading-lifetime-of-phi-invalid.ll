; lockstep 1
; language: llvm
; A block with an alloca is copied, and a lifetime marker then gets a phi.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: compiler-crash
; blame: jump-threading
; run: @f0(0, 0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide22 = dso_local global i32 0, align 16

define dso_local void @f0(i1 %0, i32 %1) {
  br i1 %0, label %3, label %helper2.exit

3:                                                ; preds = %2
  store i32 0, ptr @wide22, align 1
  br label %helper2.exit

helper2.exit:                                     ; preds = %3, %2
  %4 = phi i32 [ 0, %3 ], [ %1, %2 ]
  %5 = alloca [8 x i8], align 4
  switch i32 %4, label %6 [
    i32 3, label %7
  ]

6:                                                ; preds = %helper2.exit
  call void @llvm.lifetime.start.p0(ptr %5)
  call void @llvm.memset.p0.i64(ptr %5, i8 0, i64 1, i1 true)
  ret void

7:                                                ; preds = %helper2.exit
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
