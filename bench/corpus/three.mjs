// Has three.js generate the shaders for its stock materials and post-processing effects.
import { canvas, state } from './webgpu.mjs';
const T = await import('three/webgpu'), { pass, mrt, output, normalView, velocity, metalness, roughness } = T.TSL;

const renderer = await new T.WebGPURenderer({ canvas }).init();
renderer.shadowMap.enabled = true;
const camera = new T.PerspectiveCamera();
camera.position.z = 4;
const texture = (options = {}) => Object.assign(new T.DataTexture(new Uint8Array(4 * 128 * 64), 128, 64),
  { needsUpdate: true, magFilter: T.LinearFilter, minFilter: T.LinearFilter }, options);
const maps = (...names) => Object.fromEntries(names.map(name => [name, texture()]));
const environment = texture({ mapping: T.EquirectangularReflectionMapping });
const pbr = ['map', 'normalMap', 'roughnessMap', 'metalnessMap'];

const materials = {
  basic: () => new T.MeshBasicMaterial({ ...maps('map'), vertexColors: true }),
  lambert: () => new T.MeshLambertMaterial({ ...maps('map', 'lightMap'), alphaTest: 0.5 }),
  phong: () => new T.MeshPhongMaterial(maps('map', 'bumpMap', 'specularMap')),
  toon: () => new T.MeshToonMaterial(maps('map', 'gradientMap')),
  matcap: () => new T.MeshMatcapMaterial(maps('matcap', 'normalMap')),
  standard: () => new T.MeshStandardMaterial(),
  gltf: () => new T.MeshStandardMaterial(maps(...pbr, 'aoMap', 'emissiveMap')),
  foliage: () => new T.MeshStandardMaterial({ ...maps('map', 'alphaMap', 'displacementMap'), alphaHash: true, side: T.DoubleSide }),
  clearcoat: () => new T.MeshPhysicalMaterial({ ...maps(...pbr, 'clearcoatNormalMap'), clearcoat: 1 }),
  sheen: () => new T.MeshPhysicalMaterial({ ...maps('map', 'sheenColorMap'), sheen: 1 }),
  iridescent: () => new T.MeshPhysicalMaterial({ ...maps('map', 'anisotropyMap'), iridescence: 1, anisotropy: 1 }),
  glass: () => new T.MeshPhysicalMaterial({ ...maps('normalMap'), transmission: 1, thickness: 1, dispersion: 1 }),
  layered: () => new T.MeshPhysicalMaterial({ ...maps(...pbr), clearcoat: 1, sheen: 1, iridescence: 1, anisotropy: 1, transmission: 1 }),
};
const shadowed = light => Object.assign(light, { castShadow: true });
const rigs = {
  sun: s => s.add(shadowed(new T.DirectionalLight()), new T.HemisphereLight()),
  ibl: s => Object.assign(s, { environment, background: environment }).add(new T.DirectionalLight()),
  night: s => Object.assign(s, { fog: new T.FogExp2(0, 0.1) }).add(shadowed(new T.SpotLight()), new T.PointLight(), new T.PointLight(), new T.LightProbe()),
  studio: s => Object.assign(s, { environment }).add(...[new T.DirectionalLight(), new T.SpotLight(), new T.PointLight()].map(shadowed), new T.AmbientLight()),
};
const meshes = [
  (g, m) => new T.Mesh(g, m),
  (g, m) => new T.InstancedMesh(g, m, 2000),
  (g, m) => (g.morphAttributes = { position: [g.attributes.position, g.attributes.position], normal: [g.attributes.normal, g.attributes.normal] }, new T.Mesh(g, m)),
  (g, m) => { const mesh = new T.SkinnedMesh(g, m); mesh.bind(new T.Skeleton([new T.Bone(), new T.Bone()])); return mesh; },
  (g, m) => (g.computeTangents(), new T.Mesh(g, m)),
];

let count = 0;
function build(material, rig) {
  const geometry = new T.SphereGeometry(), n = geometry.attributes.position.count, scene = new T.Scene();
  geometry.setAttribute('color', new T.Float32BufferAttribute(3 * n, 3));
  geometry.setAttribute('skinIndex', new T.Uint16BufferAttribute(4 * n, 4));
  geometry.setAttribute('skinWeight', new T.Float32BufferAttribute(4 * n, 4));
  const mesh = meshes[count++ % meshes.length](geometry, materials[material]());
  rigs[rig](scene.add(Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false })));
  return scene;
}
const toneMappings = [T.ACESFilmicToneMapping, T.AgXToneMapping, T.NeutralToneMapping];
for (const rig in rigs) for (const material in materials) {
  state.label = `${material}_${rig}`;
  renderer.toneMapping = toneMappings[count % 3];
  renderer.render(build(material, rig), camera);
}

const scenePass = pass(build('gltf', 'sun'), camera).setMRT(mrt({ output, normal: normalView, velocity, metalness, roughness }));
const [colour, depth, normal, motion] = ['output', 'depth', 'normal', 'velocity', 'metalness'].map(n => scenePass.getTextureNode(n));
const effects = {
  Bloom: m => m.bloom(colour), FXAA: m => m.fxaa(colour), GTAO: m => m.ao(depth, normal, camera),
  SSGI: m => m.ssgi(colour, depth, normal, camera), TRAA: m => m.traa(colour, depth, motion, camera),
  Denoise: m => m.denoise(colour, depth, normal, camera), GaussianBlur: m => m.gaussianBlur(colour),
  DepthOfField: m => m.dof(colour, scenePass.getViewZNode()), SobelOperator: m => m.sobel(colour),
};
for (const name in effects) {
  state.label = name.toLowerCase();
  new T.RenderPipeline(renderer, effects[name](await import(`three/addons/tsl/display/${name}Node.js`))).render();
}
process.exit(0);
