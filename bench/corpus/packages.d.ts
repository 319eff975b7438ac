// What build.py installs beside the scripts when it runs them.
declare module 'babylonjs';
declare module 'three/webgpu';
declare module 'webgpu';
declare const GPUDevice: any, GPUQueue: any, GPUSupportedFeatures: any;
