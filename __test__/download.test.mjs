// `fogclaw model pull` against a stand-in hub and a stand-in npm registry, with throw-away caches.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { fogclawInBackground, folderWith, TINY_MODEL } from "./fixtures.mjs";

const FILES = {
  "onnx/model.onnx": "the large weights",
  "onnx/model_int8.onnx": "the quantized weights",
  "tokenizer.json": "{}",
  "gliner_config.json": "{}",
  "inference.onnx": "the weights for pictures",
  "inference.yml": "",
};

let origin, home, requests, token, sendWeights;
const server = http.createServer((req, res) => {
  requests.push(req.url);
  if (req.url === "/onnxruntime-node") {
    const version = { name: "onnxruntime-node", version: "1.23.2", dist: { tarball: `${origin}/runtime.tgz` } };
    return res.end(
      JSON.stringify({ name: version.name, "dist-tags": { latest: "1.23.2" }, versions: { "1.23.2": version } }),
    );
  }
  if (req.url === "/runtime.tgz") return res.end(otherPackage());
  if (token && req.headers.authorization !== `Bearer ${token}`) return res.writeHead(401).end();
  const name = req.url.replace(/^.*\/resolve\/\w+\//, "");
  if (!(name in FILES)) return res.writeHead(404).end();
  const etag = `"${createHash("sha256").update(FILES[name]).digest("hex")}"`;
  res.writeHead(200, { etag, "x-repo-commit": "c".repeat(40), "content-length": FILES[name].length });
  return name.endsWith(".onnx") ? sendWeights(res, FILES[name]) : res.end(FILES[name]);
});

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${server.address().port}`;
});
beforeEach(() => {
  [home, requests, token] = [folderWith({ "library.so": "" }), [], undefined];
  sendWeights = (res, body) => res.end(body);
});
after(() => server.close());

/** A package with the runtime's name and version, but other content. */
function otherPackage() {
  const folder = folderWith({ "package/package.json": '{"name":"onnxruntime-node","version":"1.23.2"}' });
  return execFileSync("tar", ["-cz", "package"], { cwd: folder });
}

async function pull(env = {}, args = ["acme/ner", "--runtime", "library.so"]) {
  const own = { PATH: process.env.PATH, HOME: home, HF_ENDPOINT: origin, npm_config_registry: origin, ...env };
  return JSON.parse((await fogclawInBackground(["model", "pull", "--json", ...args], { cwd: home, env: own })).stdout);
}

test("the quantized file goes to the standard cache, and is not fetched twice", async () => {
  const { model } = await pull();
  assert.equal(
    model,
    path.join(home, ".cache/huggingface/hub/models--acme--ner/snapshots", "c".repeat(40), "onnx/model_int8.onnx"),
  );
  assert.equal(fs.readFileSync(model, "utf8"), "the quantized weights");
  requests = [];
  assert.deepEqual([(await pull()).model, requests], [model, []]);
});

test("the default model is fetched at its pinned revision, once", async () => {
  const { model } = await pull({}, ["--runtime", "library.so"]);
  assert.ok(requests.every((url) => /\/resolve\/[\da-f]{40}\//.test(url)));
  requests = [];
  assert.deepEqual([(await pull({}, ["--runtime", "library.so"])).model, requests], [model, []]);
});

test("a gated model asks for a token, and takes it from either variable", async () => {
  token = "hf_FAKE";
  await assert.rejects(pull(), /set HF_TOKEN/);
  for (const name of ["HF_TOKEN", "HF_ACCESS_TOKEN"])
    assert.match((await pull({ [name]: token, HF_HOME: folderWith() })).model, /int8/);
});

test("an interrupted download is not taken for a whole one", async () => {
  sendWeights = (res, body) => res.write(body.slice(0, 5), () => res.destroy());
  await assert.rejects(pull(), /interrupted/);
  await assert.rejects(pull({ HF_HUB_OFFLINE: "1" }), /HF_HUB_OFFLINE/);
  sendWeights = (res, body) => res.end(body);
  assert.equal(fs.readFileSync((await pull()).model, "utf8"), "the quantized weights");
});

test("a corrupt file is refused and not kept", async () => {
  sendWeights = (res, body) => res.end(body.toUpperCase());
  await assert.rejects(pull(), /corrupt/);
  assert.deepEqual(
    fs.readdirSync(home, { recursive: true }).filter((file) => file.includes(".onnx")),
    [],
  );
});

test("offline mode makes no request, with a cached model or without", async () => {
  await assert.rejects(pull({ HF_HUB_OFFLINE: "1" }), /HF_HUB_OFFLINE/);
  assert.deepEqual(requests, []);
  const { model } = await pull();
  requests = [];
  assert.deepEqual([(await pull({ HF_HUB_OFFLINE: "1" })).model, requests], [model, []]);
});

test("a runtime from the user's registry that is not the pinned one is refused", async () => {
  await assert.rejects(pull({}, [TINY_MODEL]), /integrity/);
  assert.ok(requests.includes("/runtime.tgz"));
});
