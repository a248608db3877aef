// Which failures to retry. The page has no list of reasons: the server sends a delay with each one to retry.

/** The services give every error a reason. Without one, these are how gRPC and proxies report a lost call. */
const TRANSPORT_CODES = [
  "unavailable",
  "canceled",
  "deadline_exceeded",
  "internal",
  "unknown",
  "resource_exhausted",
];
/** A user who would have to wait longer for a busy server is told so instead. */
const BUSY_PATIENCE_MS = 3000;

export class ApiError extends Error {
  /** @param {{ code?: string, reason?: string, message?: string, fieldError?: Api.FieldError, retryAfterMs?: number }} error As a WebSocket's message holds it. */
  constructor({ code = "", reason = "", message = reason, fieldError, retryAfterMs = 0 }) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.fieldError = fieldError;
    this.retryAfterMs = retryAfterMs;
  }
}

export const unreachable = () =>
  new ApiError({ code: "unavailable", reason: "UNREACHABLE", retryAfterMs: 1 });

/** Whether the same request may succeed later. @param {unknown} error @returns {error is ApiError} */
export function isTransient(error) {
  return (
    error instanceof ApiError &&
    (error.reason ? error.retryAfterMs > 0 : TRANSPORT_CODES.includes(error.code))
  );
}

/** Whether the server is out of reach, rather than busy. @param {unknown} error */
export function isOutage(error) {
  return isTransient(error) && error.code !== "resource_exhausted";
}

/**
 * Whether to retry what a user is waiting for.
 * @param {unknown} error @param {number} [waitedMs] How long they have waited so far. @returns {error is ApiError}
 */
export function isWorthWaiting(error, waitedMs = 0) {
  return isTransient(error) && (isOutage(error) || waitedMs + error.retryAfterMs < BUSY_PATIENCE_MS);
}
