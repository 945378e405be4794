// A room member whose encryption is Element's own library. It takes one JSON request a line, and
// prints one JSON answer a line. "Strict" is Element's "exclude insecure devices".
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import * as sdk from "@matrix-org/matrix-sdk-crypto-wasm";

const { SERVER, TOKEN, USER_ID, DEVICE_ID, ROOM_ID } = process.env;
const room = `rooms/${encodeURIComponent(ROOM_ID)}`;
const PATHS = {
  [sdk.RequestType.KeysUpload]: "keys/upload",
  [sdk.RequestType.KeysQuery]: "keys/query",
  [sdk.RequestType.KeysClaim]: "keys/claim",
  [sdk.RequestType.SignatureUpload]: "keys/signatures/upload",
};

async function call(method, path, body) {
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const response = await fetch(`${SERVER}/_matrix/client/v3/${path}`, { method, headers, body });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

async function send(request) {
  if (!request) return;
  const answer =
    request.type === sdk.RequestType.ToDevice
      ? await call("PUT", `sendToDevice/${request.event_type}/${request.txn_id}`, request.body)
      : await call("POST", PATHS[request.type], request.body);
  if (request.id) await machine.markRequestAsSent(request.id, request.type, JSON.stringify(answer));
}

// The library takes ownership of each id that it is given, so they are made anew for every call.
const roomId = () => new sdk.RoomId(ROOM_ID);
const users = () => members.map((member) => new sdk.UserId(member));

async function sync() {
  const batch = await call("GET", since ? `sync?since=${since}` : "sync");
  since = batch.next_batch;
  members = Object.keys((await call("GET", `${room}/joined_members`)).joined);
  await machine.updateTrackedUsers(users());
  await send(machine.queryKeysForUsers(users()));
  const messages = JSON.stringify(batch.to_device?.events ?? []);
  const counts = new Map(Object.entries(batch.device_one_time_keys_count));
  await machine.receiveSyncChanges(messages, new sdk.DeviceLists(), counts);
  for (const request of await machine.outgoingRequests()) await send(request);
}

async function say({ text, strict }) {
  const settings = new sdk.EncryptionSettings();
  const { identityBasedStrategy, allDevices } = sdk.CollectStrategy;
  settings.sharingStrategy = strict ? identityBasedStrategy() : allDevices();
  await machine.invalidateGroupSession(roomId()); // or a key shared in the other mode would serve
  await send(await machine.getMissingSessions(users()));
  for (const request of await machine.shareRoomKey(roomId(), users(), settings)) await send(request);
  const content = JSON.stringify({ msgtype: "m.text", body: text });
  const sealed = await machine.encryptRoomEvent(roomId(), "m.room.message", content);
  return (await call("PUT", `${room}/send/m.room.encrypted/${randomUUID()}`, sealed)).event_id;
}

async function read({ event, strict }) {
  const sealed = JSON.stringify(await call("GET", `${room}/event/${encodeURIComponent(event)}`));
  const { CrossSignedOrLegacy, Untrusted } = sdk.TrustRequirement;
  const settings = new sdk.DecryptionSettings(strict ? CrossSignedOrLegacy : Untrusted);
  try {
    const clear = await machine.decryptRoomEvent(sealed, roomId(), settings);
    const shield = sdk.ShieldColor[clear.shieldState(false).color];
    return { text: JSON.parse(clear.event).content.body, shield };
  } catch (error) {
    if (!(error instanceof sdk.MegolmDecryptionError)) throw error;
    return { error: sdk.DecryptionErrorCode[error.code] };
  }
}

await sdk.initAsync();
const machine = await sdk.OlmMachine.initialize(new sdk.UserId(USER_ID), new sdk.DeviceId(DEVICE_ID));
let since, members;
const identity = await machine.bootstrapCrossSigning(true);
await send(identity.uploadKeysRequest);
await call("POST", "keys/device_signing/upload", identity.uploadSigningKeysRequest.body);
await send(identity.uploadSignaturesRequest);
console.log('"ready"');

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  await sync();
  console.log(JSON.stringify(await { say, read }[request.action](request)));
}
