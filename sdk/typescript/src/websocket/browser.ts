/** A browser has its own WebSocket class. */
export default globalThis.WebSocket;
