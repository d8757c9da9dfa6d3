; Graphics shaders: samples, image loads, interpolation, buffers and exports.
; chips: gfx803 gfx90[0-9c] gfx9-generic gfx10* gfx11* gfx120* gfx12-generic

define amdgpu_ps void @pixel(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %table, float %u, float %v, i32 %index) {
  %sampled = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %loaded = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 %index, i32 %index, <8 x i32> %image, i32 0, i32 0)
  %gathered = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 1, float %v, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %entry = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %table, i32 %index, i32 0, i32 0)
  %scale = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %table, i32 16, i32 0)
  %red = extractelement <4 x float> %sampled, i32 0
  %green = extractelement <4 x float> %sampled, i32 1
  %corner = extractelement <4 x float> %gathered, i32 2
  %first = fmul float %red, %scale
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %first, float %green, float %loaded, float %loaded, i1 false, i1 true)
  %second = fmul float %corner, %entry
  %ticket = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %index, <4 x i32> %table, i32 %index, i32 0, i32 0)
  %third = uitofp i32 %ticket to float
  %fourth = fadd float %third, %second
  call void @llvm.amdgcn.exp.f32(i32 1, i32 15, float %second, float %third, float %fourth, float %fourth, i1 true, i1 true)
  ret void
}

define amdgpu_vs void @vertex(<4 x i32> inreg %vertices, i32 inreg %count, i32 %index) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %place = call <4 x float> @llvm.amdgcn.struct.buffer.load.format.v4f32(<4 x i32> %vertices, i32 %index, i32 0, i32 %i, i32 0)
  %x = extractelement <4 x float> %place, i32 0
  %y = extractelement <4 x float> %place, i32 1
  %z = fmul float %x, %y
  call void @llvm.amdgcn.exp.f32(i32 13, i32 15, float %x, float %y, float %z, float %z, i1 false, i1 false)
  %next = add i32 %i, 16
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  %w = fadd float %z, 1.0
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %w, float %w, float %x, float %y, i1 true, i1 false)
  ret void
}
